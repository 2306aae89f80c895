"""How far assessors agree. Don't know counts as missing, and adjudications are not votes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.core.grades import Grade
from scoring.core.patterns import pattern_counts
from scoring.core.study import StudyData
from scoring.core.taglists import Flags
from scoring.core.tally import GRADES, Grades

NO_OVERLAP = (
    "No tag has grades from two assessors (don’t know aside), so agreement cannot be measured."
)
NO_VARIATION = (
    "The shared grades do not vary between good and not good, "
    "so agreement beyond chance is undefined."
)

_LEVELS = {Grade.NOT_GOOD: 0, Grade.GOOD: 1, Grade.VERY_GOOD: 2}

#: How often one side gave the first value while the other gave the second.
Confusion = Mapping[tuple[int, int], int]


@dataclass(frozen=True, slots=True)
class PairAgreement:
    """Two assessors on the tags that both graded.

    `observed` is the share with the same binarized grade.
    """

    a: str
    b: str
    tags: int
    observed: float
    #: None where both gave one and the same binarized grade throughout.
    kappa: float | None


@dataclass(frozen=True, slots=True)
class AssessorAgreement:
    """One assessor against all others: each of their grades is paired with every other grade of the
    same tag.
    """

    assessor: str
    tags: int
    observed: float
    kappa: float | None


@dataclass(frozen=True, slots=True)
class Agreement:
    alpha_binary: float | None
    alpha_ordinal: float | None
    #: The tags with two or more grades.
    tags: int
    #: Why an alpha is None, as a sentence; else empty.
    note: str
    pairs: list[PairAgreement]
    #: Only those who share a tag with someone.
    assessors: list[AssessorAgreement]


def krippendorff_alpha(units: Iterable[Sequence[int]], *, ordinal: bool = False) -> float | None:
    """Nominal or ordinal alpha, from the values given to each unit.

    None without overlap or without variation.
    """
    return _alpha(Counter(tuple(unit) for unit in units if len(unit) > 1), ordinal=ordinal)


def _alpha(patterns: Mapping[tuple[int, ...], int], *, ordinal: bool) -> float | None:
    """`patterns` says how many units were given each list of two or more values."""
    values = sorted({value for pattern in patterns for value in pattern})
    if len(values) < 2:
        return None
    coincidences = np.zeros((len(values), len(values)))
    for pattern, times in sorted(patterns.items()):
        counts = np.array([pattern.count(value) for value in values])
        coincidences += times * (np.outer(counts, counts) - np.diag(counts)) / (len(pattern) - 1)
    totals = coincidences.sum(axis=0)
    midranks = totals.cumsum() - totals / 2
    distances = np.subtract.outer(midranks, midranks) ** 2 if ordinal else 1 - np.eye(len(values))
    expected = (np.outer(totals, totals) * distances).sum() / (totals.sum() - 1)
    return float(1 - (coincidences * distances).sum() / expected)


def cohen_kappa(confusion: Confusion) -> float | None:
    """Cohen's kappa; None where chance alone gives full agreement."""
    total = sum(confusion.values())
    rows: Counter[int] = Counter()
    columns: Counter[int] = Counter()
    for (first, second), times in confusion.items():
        rows[first] += times
        columns[second] += times
    chance = sum(rows[value] * columns[value] for value in rows)
    if chance == total * total:
        return None
    return (total * _same(confusion) - chance) / (total * total - chance)


def _same(confusion: Confusion) -> int:
    return sum(times for (first, second), times in confusion.items() if first == second)


def study_agreement(data: StudyData, photos: "Flags | None" = None) -> Agreement:
    """Agreement over all, for each pair of assessors, and for each assessor with the others."""
    stored = data.grades
    known = data.tally.counted_votes & (stored.grades != GRADES.index(Grade.DONT_KNOW))
    if photos is not None:
        known &= photos[stored.photos]
    several = np.bincount(stored.pairs[known], minlength=len(data.pairs)) > 1
    votes = stored.only(known & stored.on(several))
    levels = np.array([_LEVELS.get(grade, 0) for grade in GRADES], np.int8)[votes.grades]
    by_level = [
        np.bincount(votes.pairs[levels == level], minlength=len(several))[several]
        for level in _LEVELS.values()
    ]
    units = {
        tuple(level for level, n in enumerate(counts) for _ in range(n)): times
        for counts, times in pattern_counts(*by_level).items()
    }
    binarized: Counter[tuple[int, ...]] = Counter()
    for unit, times in units.items():
        binarized[tuple(level > 0 for level in unit)] += times

    names = [assessor.name for assessor in data.assessors]
    shared = dict(zip(names, np.bincount(votes.assessors).tolist(), strict=False))
    pairs: defaultdict[tuple[str, str], Counter[tuple[int, int]]] = defaultdict(Counter)
    for (one, other, *said), times in _meetings(votes, levels > 0).items():
        (a, first), (b, second) = sorted(zip((names[one], names[other]), said, strict=True))
        pairs[a, b][first, second] += times

    with_others: defaultdict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for (a, b), confusion in pairs.items():
        with_others[a].update(confusion)
        with_others[b].update(
            {(second, first): times for (first, second), times in confusion.items()}
        )

    binary = _alpha(binarized, ordinal=False)
    note = NO_VARIATION if units else NO_OVERLAP
    return Agreement(
        alpha_binary=binary,
        alpha_ordinal=_alpha(units, ordinal=True),
        tags=sum(units.values()),
        note=note if binary is None else "",
        pairs=[
            PairAgreement(a, b, table.total(), _same(table) / table.total(), cohen_kappa(table))
            for (a, b), table in sorted(pairs.items())
        ],
        assessors=[
            AssessorAgreement(name, shared[name], _same(table) / table.total(), cohen_kappa(table))
            for name, table in sorted(with_others.items())
        ],
    )


def _meetings(votes: Grades, good: Flags) -> Counter[tuple[int, ...]]:
    """Over every two votes on one tag: the two assessors, and whether each said good."""
    order = votes.pairs.argsort(kind="stable")
    pairs, assessors, good = votes.pairs[order], votes.assessors[order], good[order]
    meetings: Counter[tuple[int, ...]] = Counter()
    # A tag's votes now stand together. Each meets the next one, then the one after that, and so on.
    is_followed = np.append(pairs[:-1] == pairs[1:], False)
    one, distance = np.flatnonzero(is_followed), 1
    while len(one):
        other = one + distance
        meetings.update(pattern_counts(assessors[one], assessors[other], good[one], good[other]))
        one, distance = one[is_followed[other]], distance + 1
    return meetings
