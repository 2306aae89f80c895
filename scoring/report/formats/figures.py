"""What the figures show. Systems differ by marker and line as well as by colour."""

import textwrap
from collections.abc import Callable
from functools import partial
from math import ceil, floor
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scoring.errors import InputError, printable, quoted
from scoring.report.breakdown import Group
from scoring.report.compare import FEW_PHOTOS
from scoring.report.formats.layout import is_percent, ranked
from scoring.report.model import Report

# Okabe and Ito's colours, which colour-blind readers tell apart, without their black and yellow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")
_MARKERS = "os^DvPX*<"
_LINES = ("-", "--", "-.", ":")


class Panel(NamedTuple):
    description: str
    draw: Callable[[Axes], None]


class Plan(NamedTuple):
    panels: list[Panel]
    #: Of one panel, in inches.
    height: float
    #: Whether systems are named in a legend; else on the left of the panels.
    legend: bool


def figure_names(report: Report) -> list[str]:
    """The figures that this report has the data for."""
    has = {
        "scores": report.has_scores,
        "curves": report.curves,
        "classes": (report.estimated if report.design else report.photos)
        and report.study
        and report.study.by_class,
    }
    return [name for name, data in has.items() if data]


def plan(report: Report, name: str) -> Plan:
    if name not in (names := figure_names(report)):
        remedy = f"It has {', '.join(names)}." if names else "No photo is fully judged yet."
        raise InputError(f"This report has no figure {quoted(name)}. {remedy}")
    if name == "scores":
        panels = [
            Panel(f"{m} of each system, with its interval", partial(_dots, report, m))
            for m in report.measures
        ]
        lines = max(label(system).count("\n") for system in report.systems)
        return Plan(panels, 0.65 + (0.26 + 0.14 * lines) * len(report.systems), legend=False)
    if name == "classes" and report.study:
        groups = [group for group in report.study.by_class if group.name]
        ends = dict.fromkeys([report.measures[0], report.measures[-1]])
        panels = [
            Panel(f"{m} of each system by tag class", partial(_classes, report, groups, m))
            for m in ends
        ]
    else:
        panels = [
            Panel(f"{kind} of each system by rank", partial(_curve, report, kind))
            for kind in report.curves
        ]
    return Plan(panels, 2.5, legend=True)


def label(system: str) -> str:
    return textwrap.fill(printable(system), 22)


def system_style(report: Report, system: str, *, line: bool = False) -> dict[str, Any]:
    """It does not depend on the scores, so a system looks the same in every figure."""
    index = list(report.systems).index(system)
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _LINES[index % len(_LINES)] if line else "none",
        "markersize": 4.5,
        "linewidth": 1.3,
    }


def _scale(report: Report) -> tuple[float, float]:
    """One for all panels, so that equal gaps look equal. It ends on tenths."""
    values = [value or 0 for row in report.lead.systems.values() for value in row.values()]
    for ranges in (report.lead.intervals, report.bounds if report.shows_bounds else {}):
        values += [end for row in ranges.values() for ends in row.values() for end in ends or ()]
    low = min(floor(min(values) * 10), 9)
    return low / 10, max(ceil(max(values) * 10), low + 1) / 10


def _dots(report: Report, measure: str, axes: Axes) -> None:
    systems = ranked(report)
    for row, system in enumerate(systems):
        style = system_style(report, system)
        if report.shows_bounds and (bound := report.bounds[system][measure]):
            axes.plot(
                bound, [row, row], color="#888888", alpha=0.3, linewidth=9, solid_capstyle="butt"
            )
        if interval := report.lead.intervals[system][measure]:
            axes.plot(interval, [row, row], color=style["color"], linewidth=1.6)
        if (value := report.lead.systems[system][measure]) is not None:
            axes.plot([value], [row], marker=style["marker"], color=style["color"], clip_on=False)
    axes.set_yticks(range(len(systems)), [label(system) for system in systems])
    axes.set_ylim(len(systems) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.set_xlim(_scale(report))
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if is_percent(measure):
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
    axes.set_title(f"{measure}, estimated" if report.estimated else measure)


def _curve(report: Report, kind: str, axes: Axes) -> None:
    for system, values in report.curves[kind].items():
        ranks, style = range(1, len(values) + 1), system_style(report, system, line=True)
        axes.plot(ranks, values, **style, markevery=-(-len(values) // 20), clip_on=False)
        if report.study and report.study.curves_highest:
            highest = report.study.curves_highest[kind][system]
            axes.fill_between(ranks, values, highest, color=style["color"], alpha=0.12, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))
    _finish(axes, kind, "k")


def _classes(report: Report, groups: list[Group], measure: str, axes: Axes) -> None:
    """Marks side by side, with no lines: a class of one photo makes no trend."""
    systems = ranked(report)
    for order, system in enumerate(systems):
        style = system_style(report, system)
        shift = 0.7 * ((order + 0.5) / len(systems) - 0.5)
        for place, group in enumerate(groups):
            if (mean := group.systems[system][measure]) is not None:
                fill = "none" if group.photos < FEW_PHOTOS else "full"
                axes.plot([place + shift], [mean], **style, fillstyle=fill, clip_on=False)
    names = [f"{group.name}\n{group.photos:,}" for group in groups]
    axes.set_xticks(range(len(groups)), names)
    axes.set_xticks([place + 0.5 for place in range(len(groups) - 1)], minor=True)
    axes.grid(axis="x", which="minor")
    axes.tick_params(axis="x", which="both", length=0)
    axes.set_xlim(-0.5, len(groups) - 0.5)
    _finish(axes, measure, "Tag class, and its number of photos")


def _finish(axes: Axes, title: str, across: str) -> None:
    axes.set_ylim(0, 1)
    axes.grid(axis="y")
    axes.set_title(title, pad=9)
    axes.set_xlabel(across)
