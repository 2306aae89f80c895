"""Speed and memory of the baseline recommenders.

Corpus size. A seeded photos table is written to disk: 4 distinct tags a photo, drawn by Zipf's law
from a vocabulary a fifth the size of the corpus, and 50 photos an owner. A fresh process reads it
and recommends for 331 photos with all four strategies. Time is that of the `recommend` call,
reading included, and memory is the process's peak resident size. Targets: 5 million photos fit in 4
GB and take at most 12x the time of 500,000 (the median of three runs).

HARRISON. All four strategies for all 57,383 photos, each served by the others, from tag lists in
memory to rankings in memory. The plain version uses dicts and Counters, and is not a straw man: it
counts once, sorts each tag's neighbours once, and shares each photo's candidate lists between the
strategies. Both must give the same rankings. Target: at least 10x faster. HARRISON is looked for in
$TAGPOOL_REFERENCE_DATA/harrison.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from math import log2
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np

from scoring.baselines import Strategy, recommend

STRATEGIES = [Strategy(name) for name in ("vote", "sum", "vote+", "sum+")]


def zipf_tags(photos, vocabulary, seed):
    random = np.random.default_rng(seed)
    tags = np.zeros((photos, 4), np.int64)
    while len(redo := np.flatnonzero((np.diff(np.sort(tags)) == 0).any(axis=1))):
        tags[redo] = vocabulary ** random.random((len(redo), 4))
    return tags


def write_corpus(path, photos):
    with path.open("w") as file:
        file.write("photo_id,owner,tags\n")
        for i, (a, b, c, d) in enumerate(zipf_tags(photos, photos // 5, 1).tolist()):
            file.write(
                f"{1_000_000_000 + i},owner{i * 7919 % (photos // 50)},tag{a} "
                f"tag{b} tag{c} tag{d}\n"
            )


def timed(clock, function, *arguments, **options):
    start = getattr(time, clock)()
    result = function(*arguments, **options)
    return getattr(time, clock)() - start, result


def from_corpus(clock, path, once_per_owner):
    photos = {
        f"p{i}": [f"tag{t}" for t in tags] for i, tags in enumerate(zipf_tags(331, 10_000, 2))
    }
    seconds, result = timed(clock, recommend, photos, corpus=path, once_per_owner=once_per_owner)
    assert all(all(run.values()) for run in result.runs.values())
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def plain(photos):
    n, both = Counter(), defaultdict(Counter)
    for tags in photos.values():
        n.update(tags)
        for u in tags:
            both[u].update(c for c in tags if c != u)
    ordered = {u: sorted((-count, c) for c, count in counts.items()) for u, counts in both.items()}
    most = max(strategy.m for strategy in STRATEGIES)
    runs = {strategy.name: {} for strategy in STRATEGIES}
    for photo, tags in photos.items():
        own = set(tags)
        lists = {
            u: sorted((minus + (c in own), c) for minus, c in ordered[u][: most + len(own)])
            for u in tags
        }
        for strategy in STRATEGIES:
            ks, kd, kr, sums = strategy.ks, strategy.kd, strategy.kr, strategy.sums
            scores = Counter()
            for u, candidates in lists.items():
                stability = ks / (ks + abs(ks - log2(n[u] - 1))) if ks and n[u] > 1 else 1
                for r, (minus, c) in enumerate(candidates[: strategy.m], 1):
                    if minus and c not in own:
                        score = stability * (-minus / (n[u] - 1) if sums else 1)
                        if kr:
                            score *= kr / (kr + r - 1)
                        if kd:
                            score *= kd / (kd + abs(kd - log2(n[c])))
                        scores[c] += score
            runs[strategy.name][photo] = sorted(scores, key=lambda c: (-round(scores[c], 9), c))[
                :10
            ]
    return runs


def verdict(met):
    return "met" if met else "MISSED"


def corpus_size(photos, clock, once):
    with tempfile.TemporaryDirectory() as folder:
        paths = {size: Path(folder, f"{size}.csv") for size in (photos // 10, photos)}
        for size, path in paths.items():
            in_fresh_process(write_corpus, path, size)
        # The small one both before and after the large, so that a machine whose speed drifts
        # favours neither.
        sizes = [photos // 10] * 2 + [photos] + [photos // 10] * 2
        results = [in_fresh_process(from_corpus, clock, paths[size], once) for size in sizes]
        large, peak = results.pop(2)
        small = median(seconds for seconds, _ in results)
    print(
        f"Corpus, counting {'owners' if once else 'photos'}: {photos // 10:,} photos in "
        f"{small:.1f} s, {photos:,} in {large:.1f} s: {large / small:.1f}x (target at most 12x: "
        f"{verdict(large <= 12 * small)}); peak {peak / 1e9:.2f} GB (target 4 GB: "
        f"{verdict(peak <= 4e9)})"
    )


def harrison(limit, clock):
    data = Path(
        os.environ.get("TAGPOOL_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data")
    )
    if not (path := data / "harrison" / "tag_list.txt").exists():
        sys.exit(f"{path} is missing. Set TAGPOOL_REFERENCE_DATA.")
    lines = path.read_text(encoding="utf-8").splitlines()[:limit]
    photos = {str(i): list(dict.fromkeys(line.split())) for i, line in enumerate(lines)}
    ours, result = timed(clock, recommend, photos)
    runs = result.runs
    theirs, expected = timed(clock, plain, photos)
    if runs != expected:
        sys.exit("The two versions disagree on HARRISON.")
    print(
        f"HARRISON, {len(photos):,} photos, four strategies, same rankings: {ours:.2f} s against "
        f"{theirs:.1f} s for dicts and Counters: {theirs / ours:.1f}x (target at least 10x: "
        f"{verdict(theirs >= 10 * ours)})"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--corpus",
        type=int,
        default=5_000_000,
        help="photos in the large corpus; 0 skips that part",
    )
    parser.add_argument(
        "--harrison", type=int, default=57_383, help="photos of HARRISON; 0 skips that part"
    )
    parser.add_argument(
        "--once-per-owner", action="store_true", help="count the large corpus once per owner"
    )
    parser.add_argument(
        "--cpu",
        action="store_true",
        help="measure CPU time instead of wall time, on a busy machine",
    )
    options = parser.parse_args()
    clock = "process_time" if options.cpu else "perf_counter"
    if options.corpus:
        corpus_size(options.corpus, clock, options.once_per_owner)
    if options.harrison:
        harrison(options.harrison, clock)
