"""Importing and pooling at HARRISON's size, while someone judges in another study.

A seeded photos table and four runs of 10 tags a photo (TREC, long CSV, JSON, JSON Lines) are
written to disk. Then `import_photos`, `import_runs` and `pool` run as real commands, for 57,383
photos and for a tenth of that. Time is their wall-clock sum, less three start-ups (timed with
`create_study`), which would flatter the ratio. Memory is the highest peak resident size among them.
All the while a client of `serve` judges in another study on the same database, 10 grades a request.
Targets: at most 12x the time of the tenth, under 1 GB, and no error for the client.

Uses PostgreSQL if TAGPOOL_DATABASE_URL is set.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.servers import MANAGE, Server, Visitor

VOCABULARY = [f"tag{n}" for n in range(1000)]


def write_inputs(folder, photos):
    folder.mkdir()
    draw, ids = random.Random(photos), [f"set/topic{n % 50}/image_{n}.jpg" for n in range(photos)]
    rows = (
        f"{key},https://example.org/{n}.jpg,{' '.join(draw.sample(VOCABULARY, 4))}\n"
        for n, key in enumerate(ids)
    )
    (folder / "photos.csv").write_text("photo_id,image,tags\n" + "".join(rows))
    likely = {key: draw.sample(VOCABULARY, 30) for key in ids}
    a, b, c, d = ({key: draw.sample(likely[key], 10) for key in ids} for _ in range(4))
    trec = (
        f"{key} Q0 {tag} {rank} {20 - rank} a\n"
        for key in ids
        for rank, tag in enumerate(a[key], 1)
    )
    (folder / "a.run").write_text("".join(trec))
    table = (f"{key},{rank},{tag}\n" for key in ids for rank, tag in enumerate(b[key], 1))
    (folder / "b.csv").write_text("photo_id,rank,tag\n" + "".join(table))
    (folder / "c.json").write_text(json.dumps(c))
    (folder / "d.jsonl").write_text(
        "".join(json.dumps({"photo_id": key, "tags": d[key]}) + "\n" for key in ids)
    )


def timed(server, *arguments):
    """Seconds and peak megabytes of one command."""
    start = time.perf_counter()
    line = [sys.executable, MANAGE, *map(str, arguments)]
    process = subprocess.Popen(
        line, env=server.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tagpool {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def build(server, study, folder):
    start_up, _ = timed(server, "create_study", study)
    steps = {
        "import_photos": timed(server, "import_photos", study, folder / "photos.csv"),
        "import_runs": timed(server, "import_runs", study, *sorted(folder.glob("?.*"))),
        "pool": timed(server, "pool", study),
    }
    shown = ", ".join(
        f"{name} {seconds - start_up:.1f} s, {size:.0f} MB"
        for name, (seconds, size) in steps.items()
    )
    print(f"{study}: {shown}", flush=True)
    return sum(seconds - start_up for seconds, _ in steps.values()), max(
        size for _, size in steps.values()
    )


def judge(visitor, stop, waits, errors):
    api = "/api/v1/studies/other/judging/"
    assignment = visitor.post(api + "next/", {})["assignment"]
    while not stop.wait(0.2):
        stamp, start = time.time_ns() // 10**6, time.perf_counter()
        given = {
            "assignment": assignment["id"],
            "grade": random.choice(["good", "not_good"]),
            "stamp": stamp,
        }
        try:
            grades = [{**given, "tag": item["tag"]} for item in assignment["tags"][:10]]
            errors += filter(None, visitor.post(api + "grades/", {"grades": grades})["refusals"])
        except (AssertionError, OSError) as error:
            errors.append(error)
        waits.append(time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--photos", type=int, default=57_383)
    photos = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as scratch, Server(scratch) as server:
        sizes = {"other": 20, "tenth": photos // 10, "whole": photos}
        inputs = {study: Path(scratch, study) for study in sizes}
        # In another process, since a child's peak size starts at its parent's.
        with ProcessPoolExecutor(1) as writer:
            list(writer.map(write_inputs, inputs.values(), sizes.values()))
        server.start()
        build(server, "other", inputs["other"])
        stop, waits, errors = threading.Event(), [], []
        client = threading.Thread(
            target=judge, args=(Visitor(server.invite("other", "a")), stop, waits, errors)
        )
        client.start()
        try:
            (small, _), (large, memory) = (
                build(server, study, inputs[study]) for study in ("tenth", "whole")
            )
        finally:
            stop.set()
            client.join()

    def verdict(met):
        return "met" if met else "MISSED"

    print(
        f"Time: {large:.1f} s against {small:.1f} s, {large / small:.1f}x (at most 12x: "
        f"{verdict(large <= 12 * small)})"
    )
    print(f"Memory: {memory:.0f} MB (under 1 GB: {verdict(memory < 1000)})")
    print(
        f"Judging meanwhile: {len(waits)} saves, {len(errors)} errors (none: "
        f"{verdict(not errors)}), median {statistics.median(waits) * 1000:.0f} ms, longest "
        f"{max(waits) * 1000:.0f} ms"
    )
    if errors:
        print(f"The first error: {errors[0]}")


if __name__ == "__main__":
    main()
