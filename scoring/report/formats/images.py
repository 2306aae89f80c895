"""Figures as SVG and PDF files, and as SVG for inside a page."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import tostring

import matplotlib.style
from defusedxml.ElementTree import fromstring
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.lines import Line2D

from scoring.errors import InputError, printable, quoted
from scoring.report.compare import FEW_PHOTOS
from scoring.report.formats.figures import Panel, figure_names, label, plan, system_style
from scoring.report.formats.layout import ranked, scope
from scoring.report.model import Report

FIGURE_FORMATS = ("svg", "pdf")

_FONT = "DejaVu Sans"
_PAGE_WIDTH, _PANEL_WIDTH = 6.8, 3.4
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#888888",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    # Else a name with two dollar signs is typeset as a formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tagpool",
    # Publishers refuse matplotlib's default, Type 3 fonts.
    "pdf.fonttype": 42,
}
# matplotlib's settings are global, and the server draws in several threads.
_DRAWING = threading.Lock()


@lru_cache(maxsize=32)
def _families(characters: frozenset[str]) -> list[str]:
    """The default font, then installed TrueType fonts for the characters that it lacks."""
    families = [_FONT]
    default = FT2Font(font_manager.findfont(_FONT))
    missing = {ord(c) for c in characters} - default.get_charmap().keys()
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        regular = font.weight == 400 and font.style == "normal"
        if not missing or not regular or font.name.startswith("Last Resort"):
            continue
        with suppress(OSError, RuntimeError), Path(font.fname).open("rb") as file:
            is_truetype = b"glyf" in file.read(1024)
            if is_truetype and (covered := missing & FT2Font(font.fname).get_charmap().keys()):
                families.append(font.name)
                missing -= covered
    return families


@contextmanager
def _drawing(report: Report) -> Iterator[None]:
    characters = frozenset(printable("".join(report.systems) + scope(report)))
    with _DRAWING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        with matplotlib.style.context(["default", _STYLE | {"font.family": _families(characters)}]):
            yield


def _save(figure: Figure, format: str, *, tight: bool = False) -> bytes:
    file = io.BytesIO()
    undated = {"Date": None} if format == "svg" else {"CreationDate": None}
    figure.savefig(file, format=format, metadata=undated, bbox_inches="tight" if tight else None)
    return file.getvalue()


def _legend(figure: Figure, report: Report, name: str, width: float, y: float) -> None:
    systems = ranked(report)
    longest = max(len(line) for system in systems for line in label(system).splitlines())
    styles = [system_style(report, system, line=name == "curves") for system in systems]
    handles = [Line2D([], [], **style) for style in styles]
    columns = max(1, int(width / (0.65 + 0.075 * longest)))
    # Names are set afterwards, since a legend drops any that starts with an underscore.
    legend = figure.legend(
        handles, ["-"] * len(systems), ncols=columns, loc="lower center", bbox_to_anchor=(0.5, y)
    )
    for text, system in zip(legend.get_texts(), systems, strict=True):
        text.set_text(label(system))


def figure_file(report: Report, name: str, format: str) -> bytes:
    """A figure as wide as a page of text. The same report gives the same bytes."""
    if format not in FIGURE_FORMATS:
        raise InputError(f"{quoted(format)} is not a format for figures. Use svg or pdf.")
    panels, height, legend = plan(report, name)
    columns = min(len(panels), 4)
    rows = -(-len(panels) // columns)
    with _drawing(report):
        figure = Figure(figsize=(_PAGE_WIDTH, height * rows + 0.2), layout="constrained")
        for index, panel in enumerate(panels):
            axes = figure.add_subplot(rows, columns, index + 1)
            panel.draw(axes)
            if index % columns and not legend:
                axes.tick_params(labelleft=False)
        if legend:
            _legend(figure, report, name, _PAGE_WIDTH, 1)
        key = "" if legend else " Lines: 95% intervals."
        if key and report.shows_bounds:
            key += " Bands: possible scores."
        if name == "curves" and report.study and report.study.economy:
            key = " Bands: the most that unjudged tags could add."
        if name == "classes":
            key = f" Hollow marks: fewer than {FEW_PHOTOS} photos."
        covered = printable(scope(report, lead=name == "scores"))
        figure.supxlabel(textwrap.fill(f"{covered}.{key}", 120), fontsize=7)
        return _save(figure, format, tight=True)


def figure_files(report: Report, folder: Path) -> dict[Path, bytes]:
    """Every figure in every format, by its path in `folder`."""
    if not report.lead.photos:
        raise InputError(
            "There are no figures yet, since no photo is fully judged. Leave --figures out."
        )
    return {
        folder / f"{name}.{format}": figure_file(report, name, format)
        for name in figure_names(report)
        for format in FIGURE_FORMATS
    }


def inline_figure(report: Report, name: str) -> list[str]:
    """One `<svg>` per panel, so that panels can wrap on a narrow screen, and last any legend."""
    panels, height, legend = plan(report, name)

    def drawn(panel: Panel) -> bytes:
        figure = Figure(figsize=(_PANEL_WIDTH, height), layout="constrained")
        panel.draw(figure.add_subplot())
        return _save(figure, "svg")

    with _drawing(report):
        parts = [(drawn(panel), panel.description) for panel in panels]
        if legend:
            figure = Figure(figsize=(_PANEL_WIDTH, 1))
            _legend(figure, report, name, _PANEL_WIDTH if len(report.systems) > 6 else 0, 0)
            parts.append((_save(figure, "svg", tight=True), "The mark of each system"))
    return [
        _for_page(svg, description, f"{name}{index}-")
        for index, (svg, description) in enumerate(parts)
    ]


def _for_page(svg: bytes, description: str, prefix: str) -> str:
    """With attributes in place of styles, which a strict content security policy blocks, and in the
    page's colours.
    """
    root = fromstring(svg)
    for element in list(root.iter()):
        element[:] = [child for child in element if not child.tag.endswith(("}style", "}metadata"))]
        element.tag = element.tag.rpartition("}")[2]
        attributes = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        for name, value in re.findall(r"([\w-]+): ([^;]+)", attributes.pop("style", "")):
            if name == "font" and (size := re.search(r"[\d.]+px", value)):
                attributes["font-size"] = size[0]
            elif name != "font-family":
                attributes[name] = {"#000000": "currentColor", "#ffffff": "none"}.get(value, value)
        if "id" in attributes:
            attributes["id"] = prefix + attributes["id"]
        for name in attributes.keys() & {"href", "clip-path"}:
            attributes[name] = attributes[name].replace("#", "#" + prefix)
        element.attrib = attributes
    root.attrib |= {"role": "img", "aria-label": description, "fill": "currentColor"}
    return tostring(root, encoding="unicode")
