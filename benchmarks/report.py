"""Comparing runs against ranx's `compare`.

The data are simulated: a vocabulary of 997 tags, 5 gold tags a photo, and four runs of 10 tags that
differ in quality.

All six pairs of runs are tested on MRR with 1,000 randomization draws (`--all-measures` adds S@1,
S@5 and P@5, and takes ranx several minutes). Each side starts from data in memory, in a process
that has already made a tiny comparison, so neither imports nor ranx's compiling count. Tagpool's
time includes coding the plain lists of tags; ranx's excludes building its Run objects. The means
must agree.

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

from scoring.core.hits import find_hits
from scoring.core.measures import FLICKR, parse_measures
from scoring.report.compare import compare_runs
from scoring.report.options import ComparisonOptions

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


if __name__ == "__main__":
    main()
