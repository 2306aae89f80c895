"""Which workers from a crowd look careless, and why. A flag is for a person to look into."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from scoring.core.crowd import Doubt
from scoring.core.grades import GOOD, Grade

#: Platforms allow no rejection for a single missed check.
LEAST_MISSED, MISSED_SHARE = 2, 1 / 3
#: No share or median is taken from fewer grades.
ENOUGH_GRADES = 10
#: A run of one key is long if it is half of the worker's grades, or this many.
LONG_RUN = 100
#: It is doubtful if the other workers' share of that key makes it less likely than this.
UNLIKELY = 0.001
#: That share, while there are no others to go by.
USUAL_SHARE = 0.75
#: Agreement is judged once the others have called so many of the shared tags good, and not good.
EACH_VERDICT = 10
LEAST_KAPPA = 0.2
#: A kappa from n tags has a standard error of at most about 1/√n. It must fall short by so many.
KAPPA_MARGIN = 2
LEAST_SECONDS = 0.4
MOST_PASSED = 5

RULES = {
    Doubt.CHECKS: f"missing at least {LEAST_MISSED} checks and over a third of those decided",
    Doubt.ONE_KEY: "an improbably long run of one grade",
    Doubt.AGREEMENT: f"a kappa clearly below {LEAST_KAPPA} against the other assessors",
    Doubt.DONT_KNOW: "don’t know for over half of the tags",
    Doubt.SPEED: f"a median below {LEAST_SECONDS} seconds a tag",
    Doubt.PASSING: f"passing on over {MOST_PASSED} photos, and more than they judged",
}


class Answer(NamedTuple):
    #: Names the photo and the tag. None for an answer that is no vote.
    pair: Hashable | None
    grade: str
    milliseconds: int | None = None
    #: For a check, whether the tag is good.
    good: bool | None = None

    @property
    def verdict(self) -> bool | None:
        return verdict(self.grade)

    @property
    def is_missed_check(self) -> bool:
        """Don't know neither passes a check nor misses it."""
        return None not in (self.good, self.verdict) and self.verdict != self.good


@dataclass
class Work:
    #: In the order shown.
    answers: list[Answer] = field(default_factory=list)
    photos: int = 0
    passed: int = 0
    left_out: bool = False


@dataclass
class Conduct:
    grades: int
    checks: int
    checks_passed: int
    checks_missed: int
    dont_know_share: float | None
    longest_run: int
    median_seconds: float | None
    #: The tags on which others have a verdict too, and the share with the same one.
    compared: int = 0
    agreement: float | None = None
    #: Each with a sentence.
    doubts: dict[Doubt, str] = field(default_factory=dict)


def verdict(grade: str) -> bool | None:
    return None if grade == Grade.DONT_KNOW else grade in GOOD


def review(
    workers: Mapping[int, Work], other_votes: Iterable[tuple[Hashable, str]] = ()
) -> dict[int, Conduct]:
    """`other_votes` are the pairs and grades of the assessors who are no workers."""
    mixes = {key: Counter(each.grade for each in work.answers) for key, work in workers.items()}
    usual = _usual_shares([mixes[key] for key, work in workers.items() if not work.left_out])
    found = {key: _conduct(work, mixes[key], usual) for key, work in workers.items()}
    # A careful worker must not be doubted for disagreeing with a careless one.
    trusted = {key for key, work in workers.items() if not work.left_out and not found[key].doubts}
    lead: defaultdict[Hashable, int] = defaultdict(int)
    for pair, grade in other_votes:
        lead[pair] += _sign(grade)
    for key in trusted:
        for answer in workers[key].answers:
            lead[answer.pair] += _sign(answer.grade)
    for key, work in workers.items():
        _compare(found[key], work.answers, lead, is_counted=key in trusted)
    return found


def _sign(grade: str) -> int:
    return {True: 1, False: -1, None: 0}[verdict(grade)]


def _usual_shares(mixes: Sequence[Counter[str]]) -> dict[str, float]:
    """Of each grade: the median over the workers, which a careless minority hardly moves."""
    full = [mix for mix in mixes if mix.total() >= ENOUGH_GRADES]
    if len(full) < 3:
        return dict.fromkeys(Grade, USUAL_SHARE)
    shares = {grade: [mix[grade] / mix.total() for mix in full] for grade in Grade}
    # Some people never use one of the two good grades, so no share is taken to be small.
    return {grade: max(0.5, statistics.median(each)) for grade, each in shares.items()}


def _conduct(work: Work, mix: Counter[str], usual: Mapping[str, float]) -> Conduct:
    answers, total = work.answers, len(work.answers)
    checks = [answer for answer in answers if answer.good is not None]
    runs = ((len(list(run)), grade) for grade, run in groupby(each.grade for each in answers))
    run, key = max(runs, default=(0, Grade.GOOD))
    times = [each.milliseconds / 1000 for each in answers if each.milliseconds is not None]
    found = Conduct(
        grades=total,
        checks=len(checks),
        checks_passed=sum(check.verdict == check.good for check in checks),
        checks_missed=sum(check.is_missed_check for check in checks),
        dont_know_share=mix[Grade.DONT_KNOW] / total if total else None,
        longest_run=run,
        median_seconds=statistics.median(times) if times else None,
    )
    missed, doubts = found.checks_missed, found.doubts
    if missed >= LEAST_MISSED and missed > MISSED_SHARE * (missed + found.checks_passed):
        doubts[Doubt.CHECKS] = f"Missed {missed} of {len(checks)} checks."
    if run >= max(ENOUGH_GRADES, min(total / 2, LONG_RUN)) and usual[key] ** run < UNLIKELY:
        doubts[Doubt.ONE_KEY] = f"Gave “{Grade(key).label}” {run:,} times in a row."
    if total >= ENOUGH_GRADES and mix[Grade.DONT_KNOW] > total / 2:
        doubts[Doubt.DONT_KNOW] = f"Did not know {found.dont_know_share:.0%} of the tags."
    if len(times) >= ENOUGH_GRADES and statistics.median(times) < LEAST_SECONDS:
        doubts[Doubt.SPEED] = f"Took {found.median_seconds:.2f} seconds a tag."
    if work.passed > max(MOST_PASSED, work.photos):
        doubts[Doubt.PASSING] = f"Passed on {work.passed:,} photos, and judged {work.photos:,}."
    return found


def _compare(
    conduct: Conduct, answers: Iterable[Answer], lead: Mapping[Hashable, int], *, is_counted: bool
) -> None:
    """With the others' majority. `lead` is that of good over not good, with the worker's own vote
    if `is_counted`.
    """
    table: Counter[tuple[bool, bool]] = Counter()
    for answer in answers:
        own = _sign(answer.grade)
        others = lead.get(answer.pair, 0) - own * is_counted
        if answer.pair is not None and own and others:
            table[own > 0, others > 0] += 1
    conduct.compared = total = table.total()
    if not total:
        return
    conduct.agreement = same = (table[True, True] + table[False, False]) / total
    own_good = table[True, True] + table[True, False]
    others_good = table[True, True] + table[False, True]
    if min(others_good, total - others_good) < EACH_VERDICT:
        return
    by_chance = (own_good * others_good + (total - own_good) * (total - others_good)) / total**2
    if (same - by_chance) / (1 - by_chance) < LEAST_KAPPA - KAPPA_MARGIN / total**0.5:
        conduct.doubts[Doubt.AGREEMENT] = (
            f"Agreed with others on {same:.0%} of {total:,} tags, where chance gives "
            f"{by_chance:.0%}."
        )
