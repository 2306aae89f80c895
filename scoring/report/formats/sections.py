"""The sections of every report: which system is best, and whether the difference is real."""

from scoring.report.formats.curves import CURVES, curve_tables
from scoring.report.formats.layout import (
    MISSING,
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
from scoring.report.model import Report
from scoring.stats.statistics import ALPHA, POWER

#: With more pairs than five systems make, the comparisons are folded away.
MANY_PAIRS = 10


def sections(report: Report) -> list[Section]:
    """The headline first; sections with nothing to say are left out."""
    found = [_headline(report), _differences(report)]
    if report.study:
        from scoring.report.formats.study_sections import study_sections

        found += study_sections(report, report.study)
    elif report.curves:
        found.append(
            Section("where", "How do scores change with rank?", [CURVES, *curve_tables(report)])
        )
    return [section for section in found if section.blocks]


def _headline(report: Report) -> Section:
    blocks: list[str | Table | Picture] = []
    if report.photos:
        best = {name: report.best(name) for name in report.measures}
        rows = [
            [
                Cell(system),
                *(
                    Cell(
                        score(value, name),
                        span(report.intervals[system][name], name),
                        system in best[name],
                    )
                    for name, value in row.items()
                ),
            ]
            for system, row in report.systems.items()
        ]
        reading = "Each score is a mean over photos, and higher is better."
        blocks.append(
            Table(
                "Scores", ["System", *report.measures], rows, reading, notes_caption="95% intervals"
            )
        )
        blocks += _verdict(report)
        reading = "A dot is a mean, and its line the 95% interval."
        blocks.append(
            Picture("scores", reading + " A band spans the possible scores." * report.shows_bounds)
        )
    else:
        blocks.append(
            "No photo is fully judged yet. Scores appear as soon as assessors finish the first one."
        )
    if report.shows_bounds:
        blocks.append(
            Table(
                "Lowest and highest possible scores",
                ["System", *report.measures],
                [
                    [system, *(span(row[name], name) for name in row)]
                    for system, row in report.bounds.items()
                ],
                "Over all photos, if every tag that still lacks grades turns out not good, "
                "or good.",
            )
        )
    if report.precision and not set(next(iter(report.precision.values()))) <= set(report.measures):
        both = {
            system: {
                name: value
                for name, value in report.systems[system].items()
                if name.startswith("P@")
            }
            | row
            for system, row in report.precision.items()
        }
        reading = (
            "P@k divides by k; precision@k divides by the number of distinct tags, "
            "so it forgives short lists."
        )
        blocks.append(score_table("Short lists and repeats", both, reading))
    return Section(
        "scores",
        "Which system is best?" if len(report.systems) > 1 else "How good is the system?",
        blocks,
    )


def _verdict(report: Report) -> list[str]:
    measure = report.measures[0]
    best = report.best(measure)
    if len(best) != 1:
        return [f"{listed(best)} share the highest {measure}."] if best else []
    text = f"{best[0]} has the highest {measure}" + " so far" * report.provisional
    if report.options.baseline not in (None, best[0]):
        real = "" if report.beaten_by(best[0], measure) else "not "
        return [f"{text}. Its lead over the baseline is {real}significant."]
    beaten, others = report.beaten_by(best[0], measure), len(report.systems) - 1
    if not beaten:
        return [f"{text}, but its lead could be chance."]
    if len(beaten) == others > 1:
        return [f"{text}. Its lead over every other system is significant."]
    return [
        f"{text}. Its lead is significant {'only ' * (len(beaten) < others)}over {listed(beaten)}."
    ]


def _differences(report: Report) -> Section:
    options = report.options
    blocks: list[str | Table | Picture] = []
    if report.comparisons:
        test = "t-test" if options.test == "t" else "randomization test"
        blocks.append(
            f"A difference (A minus B) is significant where the paired {test}’s p, after Holm’s "
            f"correction, is below {ALPHA}. Wins, ties and losses count photos. “Photos needed” "
            f"would reveal a true difference of {options.detect:g} in {POWER:.0%} of studies, "
            "before correction."
        )
    header = [
        "A",
        "B",
        "Difference",
        "95% interval",
        "Wins",
        "Ties",
        "Losses",
        "p",
        "Holm p",
        "Significant",
    ]
    for measure in report.measures:
        rows = [
            [
                pair.a,
                pair.b,
                score(pair.difference, measure, signed=True),
                span(pair.interval, measure),
                *numbers([pair.wins, pair.ties, pair.losses]),
                p_value(pair.p),
                p_value(pair.p_adjusted),
                "yes" if pair.significant else "no",
                MISSING if pair.photos_needed is None else f"{pair.photos_needed:,}",
            ]
            for pair in report.comparisons
            if pair.measure == measure
        ]
        if rows:
            folded = len(rows) > MANY_PAIRS and options.baseline is None
            blocks.append(
                Table(
                    f"Differences in {measure}",
                    [*header, "Photos needed"],
                    rows,
                    labels=2,
                    detail=folded,
                )
            )
    return Section("differences", "Is the difference real?", blocks)
