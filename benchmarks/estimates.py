"""How often an unfinished study's 95% intervals cover the finished study's scores.

Method. Each replay draws a study from a fully graded pool, puts it in a random queue, stops the
judging at 5%, 20% and 50% of the photos, and asks `study_report` for its estimates. A figure is one
system's score, or one pair's difference, on one measure. Its coverage is the share of the replays
in which its interval holds the finished report's value. A report without an estimate counts as a
miss. The target is 93% for every figure, which chance alone moves by about one point in 400
replays.

Each setting below spoils the judged photos as a sample. "Plain means" is the coverage of the
intervals over the judged photos, for comparison.

The pool is simulated, unless --pool names a folder with a JSON run for each system and a
judgments.csv.gz (photo_id, tag, grade) that covers their top 10.
"""

import argparse
import csv
import gzip
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scoring.core.assembly import Assembly, PhotoColumns
from scoring.core.grades import GOOD, Grade
from scoring.core.measures import FLICKR
from scoring.core.tally import GRADES, Assessor, Grades
from scoring.core.votes import HEAD
from scoring.report.study import study_report

STOPS = (0.05, 0.2, 0.5)
TARGET = 0.93


@dataclass(frozen=True)
class Setting:
    #: The share of the photos for which no system has a tag.
    empty: float = 0
    #: Each topic's share of the photos, and its pace. The first has the hardest photos.
    topics: tuple[tuple[float, float], ...] = ((1, 1),)
    #: Economy judging, with the follow-ups of the later half of the reached photos still to come.
    economy: bool = False
    #: Assessors pass on a third of the hardest tenth of the photos, and nobody takes them over.
    passing: bool = False
    #: All was judged before the last system came. The stop is for its new tags.
    late: bool = False
    #: The grades are imported, for random photos that ignore the queue.
    imported: bool = False
    #: Two assessors who each err on 5% of the tags. The first has come twice as far.
    overlap: bool = False


UNEVEN = ((0.3, 0.2), (0.5, 1), (0.2, 2))
SETTINGS = {
    "one queue": Setting(),
    "empty photos": Setting(empty=0.25),
    "uneven topics": Setting(topics=UNEVEN),
    "economy judging": Setting(economy=True),
    "those three together": Setting(empty=0.25, topics=UNEVEN, economy=True),
    "a topic that nobody judges": Setting(topics=((1 / 3, 0), (1 / 3, 1), (1 / 3, 1))),
    "20 topics": Setting(topics=((0.05, 1),) * 20),
    "hard photos passed on": Setting(passing=True),
    "a late system": Setting(late=True),
    "imported grades": Setting(empty=0.25, economy=True, imported=True),
    "two assessors": Setting(overlap=True),
}


@dataclass
class Pool:
    """By photo: each system's ranking, and the good tags."""

    systems: list[str]
    rankings: list[list[list[str]]]
    good: list[set[str]]
    ids: list[str]

    def ease(self, photo: int) -> int:
        return sum(tag in self.good[photo] for tags in self.rankings[photo] for tag in tags[:HEAD])


def simulated_pool(photos: int = 3000) -> Pool:
    """Photos have 1 to 6 good tags out of 60, which systems see through more or less noise."""
    random = np.random.default_rng(0)
    skills = {"a": 1.0, "b": 2.0, "c": 2.8, "d": 3.0}
    pool = Pool(list(skills), [], [], list(map(str, range(photos))))
    for _ in range(photos):
        good = random.permutation(60) < random.integers(1, 7)
        clear, shared = random.uniform(0.3, 1.3), random.normal(size=60)
        scores = [
            good * skill * clear + 0.7 * (shared + random.normal(size=60))
            for skill in skills.values()
        ]
        pool.rankings.append([list(map(str, np.argsort(-row)[:10])) for row in scores])
        pool.good.append(set(map(str, np.flatnonzero(good))))
    return pool


def read_pool(folder: Path) -> Pool:
    runs = {
        path.stem: json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*.json"))
    }
    good = {}
    with gzip.open(folder / "judgments.csv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            tags = good.setdefault(row["photo_id"], set())
            if row["grade"] in GOOD:
                tags.add(row["tag"])
    rankings = [[run[photo][:10] for run in runs.values()] for photo in good]
    return Pool(list(runs), rankings, list(good.values()), list(good))


class Replay:
    """One study, and its grades at any stop."""

    def __init__(self, pool: Pool, setting: Setting, photos: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        drawn = random.choice(len(pool.good), photos, replace=False).tolist()
        # From the hardest to the easiest, so that topics differ as much as they can.
        drawn.sort(key=pool.ease)
        shares, paces = np.array(setting.topics).T
        topics = np.cumsum(shares).searchsorted((np.arange(photos) + 0.5) / photos)
        empty, places = random.random(photos) < setting.empty, random.permutation(photos)
        self.setting, self.data = setting, _study(pool, setting, drawn, topics, empty, places)

        pairs = self.data.pairs
        tags = zip(
            pairs.photos(np.arange(len(pairs))).tolist(),
            pairs.texts(np.arange(len(pairs))),
            strict=True,
        )
        good = np.array([tag in pool.good[drawn[photo]] for photo, tag in tags])
        errs = 0.05 if setting.overlap else 0
        self.votes = [good ^ (random.random(len(good)) < errs) for _ in range(self.data.overlap)]

        if setting.imported:
            places = random.permutation(photos)
        with np.errstate(divide="ignore"):
            times = np.where(empty, np.inf, (places + 1) / paces[topics])
        #: The share of the photos with tags that is reached before each photo.
        self.reached = np.where(times < np.inf, times.argsort().argsort() / (~empty).sum(), 1)
        self.passed = (np.arange(photos) < photos / 10) & (random.random(photos) < 1 / 3)

    def _with(self, judged):
        """The study in which each assessor has graded a set of its pairs."""
        pairs = np.concatenate([np.flatnonzero(each) for each in judged])
        assessors = np.arange(len(judged)).repeat([each.sum() for each in judged])
        good = np.array(self.votes)[assessors, pairs]
        grades = np.where(good, GRADES.index(Grade.GOOD), GRADES.index(Grade.NOT_GOOD))
        no = np.zeros(len(pairs), bool)
        photos = self.data.pairs.photos(pairs)
        stored = Grades(photos, pairs, assessors, grades, no, no | self.setting.imported, ~no)
        people = [Assessor(f"simulated-{number}") for number in range(len(judged))]
        return replace(self.data, grades=stored, assessors=people)

    def finished(self):
        return self._with([self.data.pool] * len(self.votes))

    def stopped(self, stop: float):
        data, setting, within = self.data, self.setting, self.data.pairs.within
        reached = self.reached < stop
        if setting.passing:
            reached &= ~self.passed
        judged = data.asked_of_pool() & within(reached)
        if setting.economy:
            judged |= self._with([judged]).asked_of_pool() & within(self.reached < stop / 2)
        if setting.late:
            judged |= data.asked([run.rankings for run in data.runs[:-1]])
        if setting.overlap:
            return self._with([within(self.reached < 2 * stop), judged])
        return self._with([judged])


def _study(pool, setting, drawn, topics, empty, places):
    assembly, overlap, count = Assembly(), 2 if setting.overlap else 1, len(drawn)
    nothing = [[] for _ in pool.systems]
    rankings = [nothing if none else pool.rankings[n] for n, none in zip(drawn, empty, strict=True)]
    assembly.add_photos(
        PhotoColumns(
            ids=[f"{number:06}" for number in range(count)],
            own=[()] * count,
            gold=[()] * count,
            topics=[f"topic {topic}" for topic in topics],
            splits=[""] * count,
            overlaps=[overlap] * count,
            positions=places.tolist(),
            pool=[sorted(set().union(*lists)) for lists in rankings],
            retired=[()] * count,
            pool_rankings=rankings if setting.economy else [()] * count,
        )
    )
    for system, run in zip(pool.systems, zip(*rankings, strict=True), strict=True):
        assembly.add_run(system, pooled=True, provenance={})
        assembly.add_rankings(system, range(count), run)
    return assembly.finish(name="replay", economy=setting.economy, overlap=overlap)[0]


def figures_of(results):
    """By figure: its value and its interval."""
    found = {
        (system, name): (value, results.intervals[system][name])
        for system, row in results.systems.items()
        for name, value in row.items()
    }
    for pair in results.comparisons:
        found[f"{pair.a} - {pair.b}", pair.measure] = pair.difference, pair.interval
    return found


@dataclass
class Outcome:
    """Of one setting at one stop. Arrays have a row for each replay, a column for each figure."""

    figures: list[tuple[str, str]]
    covered: np.ndarray
    plainly_covered: np.ndarray
    errors: np.ndarray
    widths: np.ndarray


def simulate(pool, setting, *, photos, replays, measures=FLICKR) -> dict[float, Outcome]:
    rows = {stop: [] for stop in STOPS}
    for seed in range(replays):
        replay = Replay(pool, setting, photos, seed)
        truth = figures_of(study_report(replay.finished(), measures=measures))
        for stop in STOPS:
            report = study_report(replay.stopped(stop), measures=measures)
            estimated, plain = figures_of(report.estimates), figures_of(report)
            row = []
            for figure, (true, _) in truth.items():
                value, interval = estimated.get(figure, (None, None))
                low, high = interval or (np.nan, np.nan)
                plain_low, plain_high = plain.get(figure, (None, None))[1] or (np.nan, np.nan)
                error = np.nan if value is None else value - true
                row.append(
                    (low <= true <= high, plain_low <= true <= plain_high, error, high - low)
                )
            rows[stop].append(row)
    return {
        stop: Outcome(list(truth), *np.array(table).transpose(2, 0, 1))
        for stop, table in rows.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pool", type=Path, metavar="FOLDER")
    parser.add_argument("--photos", type=int, default=600)
    parser.add_argument("--replays", type=int, default=400)
    parser.add_argument("--setting", choices=SETTINGS, action="append")
    parser.add_argument("--measure", action="append")
    options = parser.parse_args()
    pool = read_pool(options.pool) if options.pool else simulated_pool()
    print(f"{'Setting':27} Stop  Coverage  Lowest  Plain means  Largest bias  Width  Target")
    for name in options.setting or SETTINGS:
        outcomes = simulate(
            pool,
            SETTINGS[name],
            photos=options.photos,
            replays=options.replays,
            measures=options.measure or FLICKR,
        )
        for stop, found in outcomes.items():
            coverage = found.covered.mean(axis=0)
            bias = np.abs(np.nanmean(found.errors, axis=0)).max()
            lowest = " on ".join(found.figures[coverage.argmin()])
            print(
                f"{name:27} {stop:4.0%}  {coverage.mean():8.1%}  {coverage.min():6.1%}  "
                f"{found.plainly_covered.mean():11.1%}  {bias:12.3f}  "
                f"{np.nanmean(found.widths):5.3f}  "
                f"{'met' if coverage.min() >= TARGET else f'MISSED for {lowest}'}",
                flush=True,
            )


if __name__ == "__main__":
    main()
