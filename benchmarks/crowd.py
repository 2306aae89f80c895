"""How many careless workers are flagged, and how many careful ones, in a seeded simulation.

Method. In each replay 100 simulated workers share the photos of a fully graded pool, and get
made-up checks from the product's own `made_up_tags`. The product's `review` then flags them.

- A careful worker errs on their own share of the tags, from 2% to 20%, answers don't know for up to
  15%, and has their own liking for very good. A tenth of the pooled tags are hard: on those anyone
  may answer either way.
- A fifth of the workers are careless. Half of them press one key throughout, and half pick keys at
  random: all four, or the first three, or just good and not good.
- All take the same time, so the flag for speed, which would catch most real ones, catches none.

Targets: at least 90% of the careless are flagged, and under 5% of the
careful. The pool is simulated, unless --pool names a folder as for `estimates.py`. A made-up check
is wrong if its tag is good after all; --gold names a file of each photo's good tags, pooled or not.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.estimates import Pool, read_pool, simulated_pool
from scoring.core.grades import Grade
from scoring.core.made_up import DONORS, Donor, made_up_tags
from scoring.read.gold import read_gold
from scoring.stats.workers import Answer, Work, review

WORKERS, CARELESS, HARD = 100, 0.2, 0.1
KEYS = [*Grade]
#: Photos for each worker, checks, and overlap.
SETTINGS = [
    (20, 10, 1),
    (20, 10, 2),
    (20, 10, 3),
    (5, 10, 1),
    (5, 10, 2),
    (20, 4, 1),
    (20, 0, 3),
    (20, 0, 1),
]


def careful(random: Random):
    errs, unsure, keen = random.uniform(0.02, 0.2), random.uniform(0, 0.15), random.random()

    def answer(good: bool, hard: bool) -> Grade:
        if random.random() < unsure:
            return Grade.DONT_KNOW
        if good == (random.random() < (0.5 if hard else errs)):
            return Grade.NOT_GOOD
        return Grade.VERY_GOOD if random.random() < keen else Grade.GOOD

    return answer


def careless(random: Random, kind: str):
    choices = [[key] for key in KEYS] if kind == "one key" else [KEYS, KEYS[:3], KEYS[1:3]]
    keys = random.choice(choices)
    return lambda good, hard: random.choice(keys)


def replay(pool: Pool, quota: int, checks: int, overlap: int, seed: int) -> Counter:
    """Counts of each kind of worker, of those flagged, and of made-up checks."""
    random, counts = Random(seed), Counter()
    photos = random.sample(range(len(pool.good)), WORKERS * quota // overlap)
    tags = {n: sorted({tag for ranking in pool.rankings[n] for tag in ranking}) for n in photos}
    hard = {(n, tag) for n in photos for tag in tags[n] if random.random() < HARD}
    donors = [Donor("", frozenset(tags[n])) for n in photos[:DONORS]]
    turns = [n for _ in range(overlap) for n in random.sample(photos, len(photos))]
    kinds = ["one key", "at random"] * round(WORKERS * CARELESS / 2)
    kinds = random.sample(kinds + ["careful"] * (WORKERS - len(kinds)), WORKERS)
    work = {}
    for worker, kind in enumerate(kinds):
        answer = careful(random) if kind == "careful" else careless(random, kind)
        own = list(dict.fromkeys(turns[worker * quota : (worker + 1) * quota]))
        work[worker], due = Work(photos=len(own)), Counter(random.choices(own, k=checks))
        used = set()
        for n in own:
            photo = Donor("", frozenset(tags[n]))
            made_up = made_up_tags(due[n], photo, (), donors, random, used) if due[n] else []
            used.update(made_up)
            counts.update(checks=len(made_up), wrong=len(pool.good[n].intersection(made_up)))
            for tag in random.sample([*tags[n], *made_up], len(tags[n]) + len(made_up)):
                grade = answer(tag in pool.good[n], (n, tag) in hard)
                pair, good = (None, False) if tag in made_up else ((n, tag), None)
                work[worker].answers.append(Answer(pair, grade, 2000, good))
    for worker, conduct in review(work).items():
        counts.update({kinds[worker]: 1, f"{kinds[worker]} flagged": bool(conduct.doubts)})
    return counts


def flagged(counts: Counter, *kinds: str) -> float:
    return sum(counts[f"{kind} flagged"] for kind in kinds) / sum(counts[kind] for kind in kinds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pool", type=Path)
    parser.add_argument("--gold", type=Path)
    parser.add_argument("--replays", type=int, default=20)
    given = parser.parse_args()
    pool = read_pool(given.pool) if given.pool else simulated_pool()
    if given.gold:
        gold = read_gold(given.gold)
        pool.good = [{*good, *gold[id]} for id, good in zip(pool.ids, pool.good, strict=True)]
    total = Counter()
    for quota, checks, overlap in SETTINGS:
        counts = Counter()
        for seed in range(given.replays):
            counts.update(replay(pool, quota, checks, overlap, seed))
        total.update(counts)
        caught, wronged = flagged(counts, "one key", "at random"), flagged(counts, "careful")
        verdict = ": met" if caught >= 0.9 and wronged < 0.05 else ": MISSED"
        print(
            f"{quota} photos, {checks} checks, overlap {overlap}: careless {caught:.1%} (one key "
            f"{flagged(counts, 'one key'):.1%}, at random {flagged(counts, 'at random'):.1%}), "
            f"careful {wronged:.1%}{verdict}"
        )
    print(f"Wrong made-up checks: {total['wrong']:,} of {total['checks']:,}")


if __name__ == "__main__":
    main()
