"""What a budget saves, and whether its intervals hold, in seeded replays of a fully graded pool.

Method. Each replay gives the product's own `next_step` a study with a budget and a new seed, hands
it the grades that it asks for, and takes the estimates from `study_report`. A figure is one
system's score, or one pair's difference, on MRR, S@1, S@5 or P@5.

- Its share is the mean square of its intervals' widths, over that of the t interval from whole
  pools of random photos for the same budget. So it is the share of the grades that the same
  interval takes. Targets for the median: 0.38 at 5,000 and 0.43 at 2,000; for the worst, 0.7.
- Its coverage is the share of the replays whose interval holds the fully judged study's value.
  Targets: 94% on average, and 90% for every figure.
- Bias is the largest mean error of a figure, in standard errors of one estimate. Chance alone
  makes it about 0.17 in 200 replays of 40 figures.
- With --twins, the two best systems swap their rankings on a random half of the photos in each
  replay, so that they are equally good. About 5% of the tests between them should reject.

The pool is simulated, unless --pool names a folder as for `estimates.py`, or one with a folder
`runs` of TREC runs and a file of qrels. --noise flips that share of the grades, once for all
replays. --predictions names a file of a model's scores.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.estimates import Pool, figures_of, read_pool, simulated_pool
from scoring.budget.drawing import next_step, seeded_number
from scoring.core.assembly import Assembly, PhotoColumns
from scoring.core.grades import Grade
from scoring.core.measures import FLICKR
from scoring.core.sample import Sample
from scoring.core.tally import GRADES, Assessor, Grades
from scoring.read.gold import read_gold
from scoring.read.predictions import read_predictions
from scoring.read.runs import read_runs
from scoring.report.study import study_report
from scoring.stats.statistics import t_critical

TARGETS = {2000: 0.43, 5000: 0.38}


def read_trec_pool(folder: Path) -> Pool:
    runs = [read_runs(path)[0] for path in sorted((folder / "runs").iterdir())]
    gold = read_gold(next(folder.glob("*qrels*")))
    rankings = [[list(run.get(topic, ()))[:10] for run in runs] for topic in gold]
    return Pool([run.name for run in runs], rankings, list(map(set, gold.values())), list(gold))


class Replay:
    """A study whose grades are all known, and handed out as they are asked for."""

    def __init__(self, pool: Pool, noise: float = 0) -> None:
        assembly, count = Assembly(), len(pool.ids)
        nothing, blank = [()] * count, [""] * count
        tags = [sorted(set().union(*lists)) for lists in pool.rankings]
        columns = (
            blank,
            blank,
            [1] * count,
            range(count),
            nothing,
            nothing,
            tags,
            nothing,
            nothing,
        )
        assembly.add_photos(PhotoColumns(pool.ids, *columns))
        for system, run in zip(pool.systems, zip(*pool.rankings, strict=True), strict=True):
            assembly.add_run(system, pooled=True, provenance={})
            assembly.add_rankings(system, range(count), run)
        self.data = assembly.finish(name="replay", assessors=[Assessor("simulated")])[0]
        good = dict(zip(pool.ids, pool.good, strict=True))
        self.good = np.array([tag in good[photo] for photo, tag in self.names()])
        self.good ^= np.random.default_rng(0).random(len(self.good)) < noise

    def names(self):
        """The photo's id and the tag of each pair."""
        pairs, every = self.data.pairs, np.arange(len(self.data.pairs))
        ids = [self.data.photos.ids[photo] for photo in pairs.photos(every)]
        return zip(ids, pairs.texts(every), strict=True)

    def add_predictions(self, scores) -> None:
        self.data = replace(self.data, predictions={"model": np.asarray(scores, float)})

    def graded(self, data, judged):
        pairs = np.flatnonzero(judged)
        kinds = np.where(self.good[pairs], GRADES.index(Grade.GOOD), GRADES.index(Grade.NOT_GOOD))
        no = np.zeros(len(pairs), bool)
        grades = Grades(data.pairs.photos(pairs), pairs, no.astype(int), kinds, no, no, ~no)
        return replace(data, grades=grades)

    def finished(self):
        return self.graded(self.data, self.data.pool)

    def spent(self, budget: int, seed: int):
        photos = self.data.photos
        positions = np.array([seeded_number(seed, "order", key) for key in photos.ids])
        sample = Sample.empty(self.data.pairs, budget=budget, seed=seed)
        data = replace(self.data, photos=replace(photos, positions=positions), sample=sample)
        while not data.sample.closed:
            sample = next_step(data).sample
            data = self.graded(replace(data, sample=sample), sample.drawn)
        return data


@dataclass
class Outcome:
    """Arrays run over the figures."""

    figures: list[tuple[str, str]]
    photos: float
    shares: np.ndarray
    coverage: np.ndarray
    bias: np.ndarray


def simulate(replay: Replay, budget: int, replays: int) -> Outcome:
    finished = study_report(replay.finished())
    rows = list(finished.study.per_photo)
    values = {
        (system, name): np.array([row.systems[system][name] for row in rows])
        for system in finished.systems
        for name in FLICKR
    }
    for a, b in combinations(finished.systems, 2):
        values |= {(f"{a} - {b}", name): values[a, name] - values[b, name] for name in FLICKR}
    values = {figure: each for figure, each in values.items() if each.std()}
    truth, deviations = np.array([(each.mean(), each.std(ddof=1)) for each in values.values()]).T

    found, photos = [], []
    for seed in range(replays):
        estimates = study_report(replay.spent(budget, seed)).estimates
        figures = figures_of(estimates)
        found.append([(figures[each][0], *figures[each][1]) for each in values])
        photos.append(estimates.photos)
    estimated, low, high = np.array(found).transpose(2, 0, 1)
    pools = budget * len(rows) / len(replay.good)
    whole = 2 * t_critical(round(pools) - 1) * deviations / pools**0.5
    return Outcome(
        list(values),
        float(np.mean(photos)),
        ((high - low) ** 2).mean(axis=0) / whole**2,
        ((low <= truth) & (truth <= high)).mean(axis=0),
        (estimated - truth).mean(axis=0) / estimated.std(axis=0).clip(1e-9),
    )


def false_findings(pool: Pool, budget: int, replays: int) -> dict[str, float]:
    """By measure: the share of the tests between twins that reject."""
    scores = study_report(Replay(pool).finished()).systems
    twins = sorted(scores, key=lambda system: scores[system]["MRR"])[-2:]
    a, b = map(pool.systems.index, twins)
    rejected = dict.fromkeys(FLICKR, 0.0)
    for seed in range(replays):
        rankings = [list(lists) for lists in pool.rankings]
        for photo in np.flatnonzero(np.random.default_rng(seed).random(len(rankings)) < 0.5):
            rankings[photo][a], rankings[photo][b] = rankings[photo][b], rankings[photo][a]
        data = Replay(replace(pool, rankings=rankings)).spent(budget, seed)
        for pair in study_report(data, systems=twins).estimates.comparisons:
            rejected[pair.measure] += (pair.p < 0.05) / replays
    return rejected


def show(budget: int, found: Outcome) -> None:
    median, worst = float(np.median(found.shares)), found.shares.max()
    mean, lowest = found.coverage.mean(), found.coverage.min()
    met = median <= TARGETS.get(budget, 1) and worst < 0.7 and mean >= 0.94 and lowest >= 0.9
    print(
        f"Budget {budget:,}: {found.photos:.0f} photos; share {median:.2f}, at worst {worst:.2f} "
        f"({' on '.join(found.figures[found.shares.argmax()])}); coverage {mean:.1%}, at least "
        f"{lowest:.1%} ({' on '.join(found.figures[found.coverage.argmin()])}); bias "
        f"{np.abs(found.bias).max():.2f}; targets {'met' if met else 'MISSED'}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pool", type=Path, metavar="FOLDER")
    parser.add_argument("--budget", type=int, action="append")
    parser.add_argument("--replays", type=int, default=200)
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--predictions", type=Path, metavar="FILE")
    parser.add_argument("--twins", action="store_true")
    options = parser.parse_args()
    if not options.pool:
        pool = simulated_pool()
    else:
        pool = (read_trec_pool if (options.pool / "runs").is_dir() else read_pool)(options.pool)
    replay = Replay(pool, options.noise)
    if options.predictions:
        [given] = read_predictions(options.predictions)
        lists = zip(given.photos, given.lists, strict=True)
        names = ((photo, tag) for photo, tags in lists for tag in tags)
        scores = dict(zip(names, given.scores, strict=True))
        replay.add_predictions([scores.get(name, np.nan) for name in replay.names()])
    for budget in options.budget or TARGETS:
        if options.twins:
            found = false_findings(pool, budget, options.replays)
            shares = ", ".join(f"{name} {share:.1%}" for name, share in found.items())
            print(f"Budget {budget:,}: tests between twins that reject: {shares}")
        else:
            show(budget, simulate(replay, budget, options.replays))


if __name__ == "__main__":
    main()
