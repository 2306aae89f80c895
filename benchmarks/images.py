"""Scores, speed and memory of the strategies that look at the image. Needs the extra `models`.

scores. Corel-5k is imported into a study, and `recommend` and `report --split test` run as real
commands. Each head learns from the 4,500 training photos, and zero-shot ranks their tags. The
targets for precision@1, recall@5 and accuracy@5 are in `SYSTEMS`. Without a GPU this takes about 45
minutes of one core, and with `--keep FOLDER` a second run takes its features from there.

speed. Both sides turn the same image files into features, each in a fresh process that has already
imported torch and transformers. The time includes loading the model, and for Tagpool hashing the
files and filling an empty cache. The plain loop opens a batch with Pillow, and passes it through
the model's own processor and the model in inference mode. It runs at batches of 8 and of 32, and
the faster counts. Both sides must give the same features. They take turns, and each figure is a
median. Target: at least as many images a second.

growth. Peak resident memory of computing features for a number of images, and for ten times as
many. Target: it grows by no more than the features themselves and 50 MB.

head. A fresh process trains the heads on simulated features of 52,383 photos with 997 tags, and
ranks tags for those and 5,000 more. The features are 4,096 wide, as VGG-16's are, and count towards
the peak resident memory. Target: under 4 GB.

beside. An assessor saves a grade five times a second over HTTP: first alone, and then while the
same server runs ResNet-50 on 600 photos, as a job. Target: no save takes a second.

Corel-5k is looked for in $TAGPOOL_REFERENCE_DATA/corel5k: photos.csv, with the columns photo_id,
image, gold_tags and split, and the folder images.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from scoring.baselines import PhotoRecord
from scoring.systems.images.choices import CLASSIFIER, DEFAULT_MODEL, ZERO_SHOT
from scoring.systems.images.features import Extractor
from scoring.systems.images.head import rank_tags

ROOT = Path(__file__).parent.parent
COREL = Path(os.environ.get("TAGPOOL_REFERENCE_DATA", ROOT.parent / "shared" / "data"), "corel5k")
RESNET = "microsoft/resnet-50"
MEASURES = ("precision@1", "recall@5", "accuracy@5")
#: Each strategy with its models, and its targets in percent if it has any.
SYSTEMS = [
    (CLASSIFIER, [RESNET], (80, 65, 95)),
    (CLASSIFIER, [DEFAULT_MODEL], (86, 73, 98)),
    (CLASSIFIER, [DEFAULT_MODEL, RESNET], None),
    (ZERO_SHOT, [DEFAULT_MODEL], (50, 36, 79)),
]


def verdict(met):
    return "met" if met else "MISSED"


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_bytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def scores(folder):
    def tagpool(*arguments):
        line = [sys.executable, ROOT / "manage.py", *arguments]
        env = os.environ | {"TAGPOOL_DATA_DIR": str(folder), "TAGPOOL_DATABASE_URL": ""}
        return subprocess.run(line, env=env, stdout=subprocess.PIPE, check=True).stdout

    study = f"corel-{time.time_ns()}"
    tagpool("create_study", study)
    tagpool("import_photos", study, COREL / "photos.csv")
    for strategy, models, targets in SYSTEMS:
        flags = [f"--model={model}" for model in models]
        tagpool("recommend", study, "--strategy", strategy, *flags, "--replace")
        report = json.loads(tagpool("report", study, "--split", "test", "--format", "json"))
        found = [100 * report["exact_match"]["systems"][strategy][name] for name in MEASURES]
        line = f"{strategy} on {' and '.join(models)}: {' / '.join(f'{x:.1f}' for x in found)}"
        if targets:
            met = all(score >= target for score, target in zip(found, targets, strict=True))
            line += f" (target {' / '.join(map(str, targets))}: {verdict(met)})"
        print(line)


def corel_images(count):
    return sorted((COREL / "images").iterdir())[:count]


def with_tagpool(model, paths):
    with tempfile.TemporaryDirectory() as cache:
        extractor = Extractor(Path(cache))
        digests = extractor.digests([PhotoRecord(path.name, image_path=path) for path in paths])
        features = extractor.images(digests, [extractor.model(model, needs_text=False)])
    return features.vectors[[features.rows[path.name] for path in paths]]


def plain_loop(model, paths, batch):
    import torch
    from transformers import AutoImageProcessor, AutoModel

    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    processor = AutoImageProcessor.from_pretrained(model)
    network = AutoModel.from_pretrained(model).eval().to(device)
    run, parts = getattr(network, "get_image_features", network), []
    with torch.inference_mode():
        for start in range(0, len(paths), batch):
            pictures = [Image.open(path).convert("RGB") for path in paths[start : start + batch]]
            output = run(**processor(images=pictures, return_tensors="pt").to(device))
            parts.append(output.pooler_output.flatten(1).cpu())
    return torch.nn.functional.normalize(torch.cat(parts)).numpy()


def timed(function, *arguments):
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # The library imports its parts when they are first named.
    assert transformers.AutoModel and transformers.AutoImageProcessor
    start = time.perf_counter()
    features = function(*arguments)
    return time.perf_counter() - start, features, peak_bytes()


def speed(model, count, repeats):
    paths = corel_images(count)
    sides = {
        "ours": (with_tagpool, model, paths),
        8: (plain_loop, model, paths, 8),
        32: (plain_loop, model, paths, 32),
    }
    in_fresh_process(with_tagpool, model, paths[:1])  # So that no side waits for a download.
    rates, features = {side: [] for side in sides}, {}
    for repeat in range(repeats):
        for side in reversed(sides) if repeat % 2 else sides:
            seconds, features[side], _ = in_fresh_process(timed, *sides[side])
            rates[side].append(len(paths) / seconds)
    if not np.allclose(features["ours"], features[32], atol=1e-3):
        sys.exit(f"The two sides disagree on {model}.")
    ours, small, large = (median(rates[side]) for side in sides)
    ratio = ours / max(small, large)
    print(
        f"{model}, {len(paths):,} images: {ours:.1f} a second, against {small:.1f} and {large:.1f} "
        f"for the plain loop at 8 and 32: {ratio:.2f}x (target at least 1x: {verdict(ratio >= 1)})"
    )


def growth(count):
    (_, _, small), (_, features, large) = (
        in_fresh_process(timed, with_tagpool, RESNET, corel_images(size))
        for size in (count // 10, count)
    )
    print(
        f"{RESNET}: peak {small / 1e6:,.0f} MB for {count // 10:,} images, and {large / 1e6:,.0f} "
        f"MB for {len(features):,}, whose features are {features.nbytes / 1e6:.0f} MB (target no "
        f"more than those and 50 MB: {verdict(large - small <= features.nbytes + 50e6)})"
    )


def train_on_simulated(training=52_383, test=5_000, tags=997, width=4096):
    """A photo has up to 5 tags, by Zipf's law. Its features are their directions, and noise."""
    random = np.random.default_rng(0)
    codes = (tags + 1) ** random.random((training + test, 5))
    codes = codes.astype(int) - 1
    directions = random.standard_normal((tags, width), np.float32)
    features = np.empty((training + test, width), np.float32)
    for row, own in zip(features, codes, strict=True):
        row[:] = directions[own].sum(axis=0) + 8 * random.standard_normal(width, np.float32)
        row /= np.linalg.norm(row)
    known = {row: [f"tag{code}" for code in codes[row]] for row in range(training)}
    start = time.perf_counter()
    ranked = rank_tags(features, known, 10).tags
    seconds = time.perf_counter() - start
    hits = [int(ranked[row][0][3:]) in codes[row] for row in range(training, training + test)]
    return seconds, peak_bytes(), len(np.unique(codes[:training])), np.mean(hits)


def head():
    seconds, peak, tags, precision = in_fresh_process(train_on_simulated)
    print(
        f"The heads for 52,383 photos and {tags} tags: {seconds:.0f} s, precision@1 "
        f"{precision:.0%}, peak {peak / 1e9:.2f} GB (target under 4 GB: {verdict(peak < 4e9)})"
    )


def beside(count):
    # Imported here, so that the other parts' fresh processes do not load them.
    sys.path.insert(0, str(ROOT))
    import requests

    from benchmarks.judging_beside import Grader, Server, saving, served_study

    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        [link] = served_study(server, "other", photos=20, assessors=1)
        server.run("create_study", "corel")
        server.run("sample", COREL / "photos.csv", "--study", "corel", "--uniform", "--size", count)
        account = "Account.objects.create_superuser('a', password='p')"
        server.python(f"from judging.models import Account; {account}")
        headers = {"Authorization": f"Bearer {server.run('create_token', 'a').stdout.strip()}"}
        url, longest = f"{server.start().url}/api/v1/studies/corel/recommend/", []
        graders = [Grader(link, "other")]
        with saving("Alone", graders, longest):
            time.sleep(20)
        with saving("Beside the job", graders, longest):
            body = {"strategies": [CLASSIFIER], "models": [RESNET]}
            job = requests.post(url, json=body, headers=headers).json()
            while job["state"] in ("queued", "running"):
                time.sleep(1)
                job = requests.get(job["url"], headers=headers).json()
    print(f"The job is {job['state']} (target no save of a second: {verdict(longest[1] < 1)})")


if __name__ == "__main__":
    parts = ["scores", "speed", "growth", "head", "beside"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", choices=parts, action="append", help="run only this part")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the features here")
    parser.add_argument("--images", type=int, default=96, help="images for each side of speed")
    parser.add_argument("--repeats", type=int, default=3, help="turns for each side of speed")
    options = parser.parse_args()
    chosen = options.only or parts
    if chosen != ["head"] and not COREL.is_dir():
        sys.exit(f"{COREL} is missing. Set TAGPOOL_REFERENCE_DATA.")
    if "scores" in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            scores(options.keep or scratch)
    if "speed" in chosen:
        for name in (RESNET, DEFAULT_MODEL):
            speed(name, options.images, options.repeats)
    if "growth" in chosen:
        growth(2000)
    if "head" in chosen:
        head()
    if "beside" in chosen:
        beside(600)
