"""Comparing runs against ranx's `compare`, and how the time of a study's report grows with its
photos.

Both use simulated data: a vocabulary of 997 tags, 5 gold tags a photo, and four runs of 10 tags
that differ in quality.

1. All six pairs of runs are tested on MRR with 1,000 randomization draws (`--all-measures` adds
S@1, S@5 and P@5, and
   takes ranx several minutes). Each side starts from data in memory, in a process that has already
   made a tiny comparison, so neither imports nor ranx's compiling count. Tagpool's time includes
   coding the plain lists of tags; ranx's excludes building its Run objects. The means must agree.
2. A whole study's report, rendered as JSON, is timed for a tenth of the photos and for all. Every
pooled tag has two
   simulated votes. Linear growth is taken to be at most 12 times the processor time.

ranx is no dependency: install it anywhere and name that Python with --ranx-python.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scoring.core.grades import Grade
from scoring.core.measures import FLICKR, find_hits, parse_measures
from scoring.core.pooling import pool_tags
from scoring.core.study import StudyData, StudyPhoto, StudyRun
from scoring.core.votes import Vote
from scoring.report.compare import compare_runs
from scoring.report.formats import render
from scoring.report.options import ComparisonOptions
from scoring.report.study import study_report

DRAWS = 1000
RANX = """
import json, sys, time, ranx
gold, runs, count, draws = json.load(open(sys.argv[1]))
metrics = ["mrr", "hit_rate@1", "hit_rate@5", "precision@5"][:count]
for size in (20, len(gold)):
    qrels = ranx.Qrels({str(n): dict.fromkeys(tags, 1) for n, tags in enumerate(gold[:size])})
    given = [
        ranx.Run({str(n): {t: 10.0 - r for r, t in enumerate(tags)}
                  for n, tags in enumerate(run[:size])}, name=name)
        for name, run in runs.items()
    ]
    start = time.perf_counter()
    report = ranx.compare(qrels, given, metrics, stat_test="fisher", n_permutations=draws)
    seconds = time.perf_counter() - start
print(json.dumps([seconds, {name: float(row["mrr"]) for name, row in report.results.items()}]))
"""


def simulate(photos):
    rng, vocabulary = random.Random(0), [f"tag{number}" for number in range(997)]
    gold, runs = [], {name: [] for name in "abcd"}
    for _ in range(photos):
        candidates = rng.sample(vocabulary, 25)
        gold.append(candidates[:5])
        for quality, run in enumerate(runs.values(), 1):
            keys = [rng.random() - 0.03 * quality * (place < 5) for place in range(25)]
            run.append([tag for _, tag in sorted(zip(keys, candidates, strict=True))[:10]])
    return gold, runs


def verdict(met):
    return "met" if met else "MISSED"


def against_ranx(gold, runs, measures, python):
    options = ComparisonOptions(test="randomization", draws=DRAWS)
    for size in (20, len(gold)):
        start = time.perf_counter()
        hits = {name: find_hits(run[:size], gold[:size]) for name, run in runs.items()}
        report = compare_runs(hits, parse_measures(measures), options=options)
        ours = time.perf_counter() - start
    print(
        f"4 runs, {len(gold):,} photos, {DRAWS:,} draws, {', '.join(measures)}\n"
        f"  tagpool {ours:8.2f} s",
        flush=True,
    )

    if subprocess.run([python, "-c", "import ranx"], capture_output=True).returncode:
        print("  ranx is not installed: see --ranx-python")
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.json"
        path.write_text(json.dumps([gold, runs, len(measures), DRAWS]))
        output = subprocess.run(
            [python, "-W", "ignore", "-c", RANX, path], stdout=subprocess.PIPE, check=True
        ).stdout
    theirs, means = json.loads(output.splitlines()[-1])
    if not all(math.isclose(mean, report.systems[name]["MRR"]) for name, mean in means.items()):
        sys.exit(f"The means differ: {means} against {report.systems}")
    print(
        f"  ranx    {theirs:8.2f} s\n"
        f"  {theirs / ours:.0f}x faster; target 50x {verdict(theirs >= 50 * ours)}"
    )


def study(gold, runs, size):
    rng = random.Random(0)
    votes = [
        {grade: Vote(f"assessor-{n}", grade, simulated=True) for grade in Grade} for n in range(6)
    ]
    scales = {
        True: [Grade.VERY_GOOD, Grade.GOOD] * 8 + list(Grade),
        False: [Grade.NOT_GOOD] * 16 + list(Grade),
    }
    photos = []
    for number, good in enumerate(gold[:size]):
        pool, people = pool_tags(run[number] for run in runs.values()), rng.sample(votes, 2)
        given = {
            tag: [person[rng.choice(scales[tag in good])] for person in people] for tag in pool
        }
        photos.append(
            StudyPhoto(
                str(number), good[: 1 + number % 5], (), f"topic{number % 50}", "", 2, pool, given
            )
        )
    rankings = {
        name: {str(number): tags for number, tags in enumerate(run[:size])}
        for name, run in runs.items()
    }
    return StudyData("simulated", photos, [StudyRun(*run) for run in rankings.items()], overlap=2)


def growth(gold, runs):
    print("A study's report")
    seconds = []
    for size in (len(gold) // 10, len(gold)):
        data, times = study(gold, runs, size), []
        for _ in range(2):
            start = time.process_time()
            render(study_report(data), "json")
            times.append(time.process_time() - start)
        seconds.append(min(times))
        print(f"  {size:>7,} photos {seconds[-1]:6.2f} s", flush=True)
    ratio = seconds[1] / seconds[0]
    print(f"  {ratio:.1f}x the time for 10x the photos; target 12x {verdict(ratio <= 12)}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--photos", type=int, default=57_383)
    parser.add_argument("--all-measures", action="store_true")
    parser.add_argument("--ranx-python", default=sys.executable, help="a Python that has ranx")
    options = parser.parse_args()
    gold, runs = simulate(options.photos)
    against_ranx(gold, runs, FLICKR if options.all_measures else FLICKR[:1], options.ranx_python)
    growth(gold, runs)


if __name__ == "__main__":
    main()
