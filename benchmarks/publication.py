"""Publishing a study of HARRISON's size and importing it, while someone judges in another study.

The studies of `import_scale.py`, of 57,383 photos and of a tenth of that, get one simulated grade
for each pooled tag. Then `export publication` and `import_study` run as real commands. Time is
wall-clock, less a start-up, and memory is the peak resident size. During the imports a client of
`serve` judges in another study on the same database, 10 grades a request.
Targets: at most 12x the time of the tenth, and for the client no error and no wait over a second.

Uses PostgreSQL if TAGPOOL_DATABASE_URL is set.
"""

import argparse
import csv
import random
import statistics
import sys
import tempfile
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.import_scale import build, judge, timed, write_inputs
from tests.servers import Server, Visitor


def write_grades(pool, path):
    draw = random.Random(0)
    with pool.open(newline="") as source, path.open("w", newline="") as target:
        writer = csv.writer(target)
        writer.writerow(["photo_id", "tag", "grade", "assessor", "simulated"])
        for row in csv.DictReader(source):
            grade = draw.choice(["very_good", "good", "not_good", "not_good", "dont_know"])
            writer.writerow([row["photo_id"], row["tag"], grade, "simulation", "true"])


def publish(server, study, folder):
    build(server, study, folder)
    timed(server, "export", study, "pool", "-o", folder / "pool.csv")
    write_grades(folder / "pool.csv", folder / "grades.csv")
    timed(server, "import_judgments", study, folder / "grades.csv")
    seconds, memory = timed(server, "export", study, "publication", "-o", folder / "study.zip")
    size = (folder / "study.zip").stat().st_size / 2**20
    print(f"{study}: export {seconds:.1f} s, {memory:.0f} MB, a zip of {size:.0f} MB", flush=True)


def import_again(server, study, folder):
    start_up, _ = timed(server, "create_study", f"{study}-empty")
    seconds, memory = timed(server, "import_study", folder / "study.zip", "--name", f"{study}-2")
    print(f"{study}: import_study {seconds - start_up:.1f} s, {memory:.0f} MB", flush=True)
    return seconds - start_up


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
        build(server, "other", inputs.pop("other"))
        for study, folder in inputs.items():
            publish(server, study, folder)
        server.start()
        stop, waits, errors = threading.Event(), [], []
        client = threading.Thread(
            target=judge, args=(Visitor(server.invite("other", "a")), stop, waits, errors)
        )
        client.start()
        try:
            small, large = (import_again(server, *each) for each in inputs.items())
        finally:
            stop.set()
            client.join()

    def verdict(met):
        return "met" if met else "MISSED"

    print(f"Time: {large / small:.1f}x (at most 12x: {verdict(large <= 12 * small)})")
    print(
        f"Judging meanwhile: {len(waits)} saves, {len(errors)} errors, median "
        f"{statistics.median(waits) * 1000:.0f} ms, longest {max(waits) * 1000:.0f} ms "
        f"(no error, none over a second: {verdict(not errors and max(waits) <= 1)})"
    )


if __name__ == "__main__":
    main()
