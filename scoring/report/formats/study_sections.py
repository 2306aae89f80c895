"""The sections that only a study has: where, why, what exact match misses, and whether
to trust it.
"""

from collections.abc import Iterator, Mapping, Sequence

from scoring.errors import counted
from scoring.report.breakdown import Group
from scoring.report.details import StudyDetails
from scoring.report.exact_match import ExactMatch, Example
from scoring.report.formats.curves import CURVES, curve_tables
from scoring.report.formats.layout import (
    Block,
    Picture,
    Section,
    Table,
    coefficient,
    numbers,
    score,
    score_cells,
    score_or_span,
    score_table,
    share,
)
from scoring.report.methods import listed
from scoring.report.model import Report
from scoring.report.trust import Variant

Blocks = Iterator[Block]

STATES = {
    "very_good": "very good",
    "good": "good",
    "not_good": "not good",
    "dont_know": "don’t know",
    "disputed": "disputed",
    "unjudged": "unjudged",
}
CLASSES = {
    "I": "I (1 tag)",
    "II": "II (2–3 tags)",
    "III": "III (4–6 tags)",
    "IV": "IV (7 or more)",
    "": "No tags",
}
_RULES = {
    "reported": "As reported",
    "very_good_only": "Only very good is good",
    "dont_know_left_out": "Don’t knows left out",
    "disputed_as_good": "Disputes count as good",
}


def study_sections(report: Report, study: StudyDetails) -> list[Section]:
    return [
        Section("where", "Where do systems differ?", list(_where(report, study))),
        Section("why", "Why do they differ?", list(_why(study))),
        Section(
            "exact-match", "What does exact match miss?", list(_exact_match(study.exact_match))
        ),
        Section(
            "trust",
            "Can I trust it?",
            [*_judged(study), *_other_rules(report, study), *_agreement(study)],
        ),
    ]


def _where(report: Report, study: StudyDetails) -> Blocks:
    def table(kind: str, groups: Sequence[Group], names: Mapping[str, str], reading: str) -> Table:
        rows = []
        for group in groups:
            name, photos = names.get(group.name, group.name), f"{group.photos:,}"
            if group.photos < group.total_photos:
                photos += f" of {group.total_photos:,}"
            rows += [
                [name, system, photos, *score_cells(row)] for system, row in group.systems.items()
            ]
        header = [kind.capitalize(), "System", "Photos", *report.measures]
        return Table(f"Scores by {kind}", header, rows, reading, labels=2, detail=True)

    if not report.photos:
        return
    bands = " Bands show how high tags that nobody was asked for could lift it."
    yield CURVES._replace(reading=CURVES.reading + bands) if study.economy else CURVES
    yield from curve_tables(report)
    if study.by_class:
        reading = (
            "A photo’s class is the number of its own tags: I has 1, II has 2 or 3, "
            "III has 4 to 6, IV has more."
        )
        yield Picture("classes", reading)
        reading = "The more tags a photo has, the more a system has to go on."
        yield table("tag class", study.by_class, CLASSES, reading)
    if study.by_topic:
        reading = "A topic with few photos gives only a rough score."
        yield table("topic", study.by_topic, {"": "No topic"}, reading)


def _why(study: StudyDetails) -> Blocks:
    rows = [
        [system, ", ".join(f"{row.tag} ({row.wrong:,} of {row.judged:,})" for row in tags)]
        for system, tags in study.wrong_tags.items()
        if tags
    ]
    if rows:
        reading = "“3 of 4” means that the tag was judged on 4 photos, and was not good on 3."
        yield Table("Tags most often wrong", ["System", "Tags"], rows, reading, labels=2)
    elif study.grades["unjudged"] < sum(study.grades.values()):
        yield "No tag has been judged not good."
    else:
        yield "Once tags are judged, this part lists those that each system most often gets wrong."


def _exact_match(match: ExactMatch | None) -> Blocks:
    if match is None:
        yield (
            "These photos have no tags to match against. "
            "To add some, import the photos with a gold_tags column."
        )
        return
    has_gold = match.against == "gold_tags"
    against = "gold tags" if has_gold else "own tags, since the study has no gold tags"
    yield (
        f"Exact match needs no judgments: a tag is right only if it is among the photo’s {against}."
    )
    if match.zero_by_design:
        verb = "repeats" if len(match.zero_by_design) == 1 else "repeat"
        who = f"{listed(match.zero_by_design)} never {verb}"
        if len(match.zero_by_design) == len(match.systems):
            who = "No system ever repeats"
        yield (
            f"{who} a photo’s own tags, so exact match is 0 by design and says nothing about "
            "quality. To get both kinds of score, hide some of each photo’s tags as gold tags with "
            "tagpool sample --hold-out."
        )
    if match.judged_photos < match.photos:
        yield score_table(
            f"Exact match on all {counted(match.photos, 'photo')} with such tags", match.systems
        )
    if match.judged_photos:
        caption = (
            f"Human and exact-match scores on the same {counted(match.judged_photos, 'photo')}"
        )
        yield score_table(
            caption,
            match.judged_systems,
            "Human scores are fractions; HARRISON’s measures are in percent.",
        )
    if match.missed.good:
        yield (
            f"Exact match calls {share(match.missed.share)} of the tags judged good wrong "
            f"({match.missed.missed:,} of {match.missed.good:,})."
        )
        yield Table(
            "Good tags that exact match calls wrong, by system",
            ["System", "Judged good", "Called wrong", "Share"],
            [
                [name, *numbers([row.good, row.missed]), share(row.share)]
                for name, row in match.missed_by_system.items()
            ],
            detail=True,
        )
    if match.examples:
        yield Table(
            "Examples of good tags that exact match calls wrong",
            ["Photo", "Tag", "Grade", "Tags to match"],
            [_example_row(example) for example in match.examples],
            labels=4,
            detail=True,
        )
    if any(tau is not None for row in match.kendall_tau.values() for tau in row.values()):
        yield Table(
            "Kendall’s tau between the orders of systems",
            ["Exact match", *next(iter(match.kendall_tau.values()))],
            [[name, *map(coefficient, row.values())] for name, row in match.kendall_tau.items()],
            "1 is the same order and -1 the reverse; n/a means that one measure ties all systems.",
        )
    elif match.judged_photos and len(match.systems) > 1:
        yield "Kendall’s tau is undefined here, since one kind of score ties all systems."


def _example_row(example: Example) -> list[str]:
    gold = [*example.gold[:8], "…"] if len(example.gold) > 8 else example.gold
    return [example.photo_id, example.tag, STATES[example.grade], ", ".join(gold)]


def _judged(study: StudyDetails) -> Blocks:
    total = sum(study.grades.values())
    rows = [
        [
            system,
            f"{row.tags:,}",
            share(row.judged_share),
            *numbers(row.grades.values()),
            share(row.own_share),
        ]
        for system, row in study.coverage.items()
    ]
    judged = share(1 - study.grades["unjudged"] / total if total else None)
    rows.append(["All, each tag once", f"{total:,}", judged, *numbers(study.grades.values()), ""])
    header = [
        "System",
        "Tags",
        "Judged",
        *(STATES[state].capitalize() for state in study.grades),
        "Own tags",
    ]
    reading = (
        "Each tag counts once per photo, by its resolved grade; "
        "“own tags” only repeat what the photo already has."
    )
    yield Table("How much is judged", header, rows, reading)

    sources, votes = study.sources, sum(study.votes.values())
    if votes:
        mix = listed([f"{count:,} {STATES[grade]}" for grade, count in study.votes.items()])
        yield (
            f"{counted(sources.assessors, 'assessor')} gave {counted(votes, 'grade')}: {mix}. "
            f"Imported: {sources.imported:,}. Simulated: {sources.simulated:,}. Adjudicated: "
            f"{sources.adjudicated:,}. Assessors whose role let them see the systems: "
            f"{listed(sources.unblinded) or 'none'}."
        )


def _other_rules(report: Report, study: StudyDetails) -> Blocks:
    if not report.photos:
        return
    rows = []
    for rule, variant in ({"reported": Variant(report.systems)} | study.sensitivity).items():
        for system, low in variant.systems.items():
            high = (variant.highest or variant.systems)[system]
            cells = [score_or_span(low[name], high[name], name) for name in low]
            rows.append([_RULES[rule], system, *cells])
    reading = "A result is sturdy if the order of the systems is the same under each rule."
    header = ["Rule", "System", *report.measures]
    yield Table(
        "Scores under other rules",
        header,
        rows,
        reading,
        labels=2,
        detail=not study.grades["disputed"],
    )

    def change(system: str, name: str) -> str:
        alone, pooled = study.reusability[system][name] or 0, report.systems[system][name] or 0
        return f"{score(alone, name)} ({score(round(alone - pooled, 12), name, signed=True)})"

    yield Table(
        "Reusability: scores had the system not been pooled",
        ["System", *report.measures],
        [
            [system, *(change(system, name) for name in report.measures)]
            for system in report.systems
        ],
        "The larger the drop in brackets, the more these qrels would understate a new system.",
        detail=True,
    )


def _agreement(study: StudyDetails) -> Blocks:
    agreement = study.agreement
    if agreement.note:
        yield agreement.note
    if not agreement.tags:
        return
    yield Table(
        "Agreement between assessors",
        ["Krippendorff’s alpha", "Tags", "Alpha"],
        [
            ["Binary: good or not", f"{agreement.tags:,}", coefficient(agreement.alpha_binary)],
            ["Ordinal: three grades", f"{agreement.tags:,}", coefficient(agreement.alpha_ordinal)],
        ],
        "1 is full agreement and 0 is chance; don’t know counts as missing.",
    )
    yield Table(
        "Agreement by pair of assessors",
        ["Assessor", "With", "Shared tags", "Same verdict", "Cohen’s kappa"],
        [
            [pair.a, pair.b, f"{pair.tags:,}", share(pair.observed), coefficient(pair.kappa)]
            for pair in agreement.pairs
        ],
        "On good or not good; kappa is n/a where both gave one and the same verdict throughout.",
        labels=2,
        detail=True,
    )
