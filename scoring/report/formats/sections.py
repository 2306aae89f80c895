"""The sections of every report: which system is best, and whether the difference is real."""

from collections.abc import Iterator

from scoring.report.formats.curves import CURVES, curve_tables
from scoring.report.formats.layout import (
    MISSING,
    Block,
    Cell,
    Picture,
    Section,
    Table,
    numbers,
    p_value,
    score,
    score_table,
    span,
)
from scoring.report.methods import listed
from scoring.report.model import Comparison, Report
from scoring.stats.statistics import ALPHA, POWER

#: With more pairs than five systems make, the comparisons are folded away.
MANY_PAIRS = 10


_PAIR_COLUMNS = ("A", "B", "Difference", "95% interval", "Wins", "Ties", "Losses")
_TEST_COLUMNS = ("p", "Holm p", "Significant", "Photos needed")


def sections(report: Report) -> list[Section]:
    """The headline first; sections with nothing to say are left out."""
    question = "Which system is best?" if len(report.systems) > 1 else "How good is the system?"
    found = [
        Section("scores", question, [*_scores(report), *_caveats(report)]),
        Section("differences", "Is the difference real?", list(_differences(report))),
    ]
    if report.study:
        # Not needed to score files, where start-up is a good part of the time.
        from scoring.report.formats.study_sections import study_sections

        found += study_sections(report, report.study)
    elif report.curves:
        blocks: list[Block] = [CURVES, *curve_tables(report)]
        found.append(Section("where", "How do scores change with rank?", blocks))
    return [section for section in found if section.blocks]


def _scores(report: Report) -> Iterator[Block]:
    if not report.photos:
        yield (
            "No photo is fully judged yet. Scores appear as soon as assessors finish the first one."
        )
        return
    best = {name: report.best(name) for name in report.measures}
    rows = []
    for system, means in report.systems.items():
        intervals = report.intervals[system]
        cells = [
            Cell(score(mean, name), span(intervals[name], name), system in best[name])
            for name, mean in means.items()
        ]
        rows.append([Cell(system), *cells])
    reading = "Each score is a mean over photos, and higher is better."
    yield Table(
        "Scores", ["System", *report.measures], rows, reading, notes_caption="95% intervals"
    )
    first = report.measures[0]
    if best[first]:
        yield _verdict(report, best[first], first)
    band = " A band spans the possible scores." if report.shows_bounds else ""
    yield Picture("scores", f"A dot is a mean, and its line the 95% interval.{band}")


def _caveats(report: Report) -> Iterator[Block]:
    if report.shows_bounds:
        yield Table(
            "Lowest and highest possible scores",
            ["System", *report.measures],
            [[system, *map(span, row.values(), row)] for system, row in report.bounds.items()],
            "Over all photos, if every tag that still lacks grades turns out not good, or good.",
        )
    if set(next(iter(report.precision.values()), ())) - set(report.measures):
        both = {}
        for system, twins in report.precision.items():
            means = report.systems[system]
            both[system] = {name: means[name] for name in means if name.startswith("P@")} | twins
        reading = (
            "P@k divides by k; precision@k divides by the number of distinct tags, "
            "so it forgives short lists."
        )
        yield score_table("Short lists and repeats", both, reading)


def _verdict(report: Report, best: list[str], measure: str) -> str:
    if len(best) > 1:
        return f"{listed(best)} share the highest {measure}."
    text = f"{best[0]} has the highest {measure}" + (" so far" if report.provisional else "")
    beaten, others = report.beaten_by(best[0], measure), len(report.systems) - 1
    if report.options.baseline not in (None, best[0]):
        return f"{text}. Its lead over the baseline is {'' if beaten else 'not '}significant."
    if not beaten:
        return f"{text}, but its lead could be chance."
    if len(beaten) == others > 1:
        return f"{text}. Its lead over every other system is significant."
    over = "only over" if len(beaten) < others else "over"
    return f"{text}. Its lead is significant {over} {listed(beaten)}."


def _differences(report: Report) -> Iterator[Block]:
    if not report.comparisons:
        return
    options = report.options
    test = "t-test" if options.test == "t" else "randomization test"
    yield (
        f"A difference (A minus B) is significant where the paired {test}’s p, after Holm’s "
        f"correction, is below {ALPHA}. Wins, ties and losses count photos. “Photos needed” "
        f"would reveal a true difference of {options.detect:g} in {POWER:.0%} of studies, "
        "before correction."
    )
    header = _PAIR_COLUMNS + _TEST_COLUMNS
    for measure in report.measures:
        rows = [_pair_row(pair) for pair in report.comparisons if pair.measure == measure]
        folded = len(rows) > MANY_PAIRS and options.baseline is None
        yield Table(f"Differences in {measure}", header, rows, labels=2, detail=folded)


def _pair_row(pair: Comparison) -> list[str]:
    return [
        pair.a,
        pair.b,
        score(pair.difference, pair.measure, signed=True),
        span(pair.interval, pair.measure),
        *numbers([pair.wins, pair.ties, pair.losses]),
        p_value(pair.p),
        p_value(pair.p_adjusted),
        "yes" if pair.significant else "no",
        MISSING if pair.photos_needed is None else f"{pair.photos_needed:,}",
    ]
