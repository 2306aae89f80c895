"""The report, the photo browser and the exports of a large study, beside commit bef7b17.

The old code is taken from git. Its commands build a simulated study of 57,383 judged photos, and
100 more that are not: 50 topics, four runs of 10 tags, a vote on every pooled tag and a second one
on every tenth photo. Each side then gets a copy of that SQLite database, and a `serve` of its own.

Targets are judged by processor time, which other work on the machine disturbs less than the clock.
Pages are fetched over HTTP. The report is opened once, an assessor saves a grade,
and it is opened again ("after a grade") and once more ("again"). The photo browser and the Export
tab follow. Memory is the server's peak resident size by then, which needs Linux.

Exports and `tagpool report` are timed as whole commands, with their start-up. "First" is with the
study's temporary file of arrays deleted, as after a change of photos, runs or people. The other
figure is just after a new grade. The old code keeps nothing, so its one time serves for both. The
two sides must export the same lines, and report the same scores and counts.

Today's code runs `--repeats` times, of which the median counts, and also on a tenth of the photos.
Last, an assessor saves grades while the report is opened over and over.
"""

import argparse
import filecmp
import io
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.assessors import GRADES, Assessor
from tests.servers import Server, Visitor

ROOT = Path(__file__).resolve().parent.parent
OLD = "bef7b17"
STUDY, UNJUDGED = "bench", 100
REPORT = f"/studies/{STUDY}/report/"
#: By what is timed: how many times as fast it should be.
TARGETS = {
    "report, first visit": None,
    "report after a grade": 10,
    "report again": 50,
    "photo browser": 50,
    "Export tab": 50,
    "export judgments": 5,
    "export qrels": 5,
    "tagpool report": 10,
    "export judgments, first": 5,
    "export qrels, first": 5,
    "tagpool report, first": None,
}
SAME_KEYS = ("photos", "systems", "grades", "votes", "coverage", "by_topic", "sensitivity")


def installation(folder, code):
    server = Server(folder, postgres="", env={"PYTHONPATH": str(code)})
    server.manage = code / "manage.py"
    return server


def old_code(folder):
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", "--format=zip", OLD])
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder)
    return folder


def write_inputs(folder, judged):
    rng, vocabulary = random.Random(0), [f"tag{number}" for number in range(997)]
    scales = {True: GRADES[:2] * 8 + GRADES, False: ["not_good"] * 16 + GRADES}
    # Every grade has a time of its own, in milliseconds since 1970.
    clock = itertools.count(1_700_000_000_000, 1537)
    runs = {name: {} for name in "abcd"}
    with (folder / "photos.csv").open("w") as photos, (folder / "grades.csv").open("w") as grades:
        photos.write("photo_id,image,tags,topic\n")
        grades.write("photo_id,tag,grade,assessor,simulated,judged_at,milliseconds\n")
        for number in range(judged + UNJUDGED):
            key, candidates = f"image_{number}", rng.sample(vocabulary, 25)
            good, own = candidates[:5], " ".join(candidates[: 1 + number % 8])
            photos.write(f"{key},https://example.org/{number}.jpg,{own},topic{number % 50}\n")
            for quality, run in enumerate(runs.values(), 1):
                order = {tag: rng.random() - 0.03 * quality * (tag in good) for tag in candidates}
                run[key] = sorted(order, key=order.get)[:10]
            pool = sorted({tag for run in runs.values() for tag in run[key]})
            people = rng.sample(range(6), 1 if number % 10 else 2) if number < judged else []
            grades.writelines(
                f"{key},{tag},{rng.choice(scales[tag in good])},simulated-{person},true,"
                f"{next(clock)},{rng.randrange(500, 9000)}\n"
                for person in people
                for tag in pool
            )
    for name, run in runs.items():
        (folder / f"{name}.json").write_text(json.dumps(run))


def built_study(folder, code, judged):
    """The data folder of an installation that holds the study. One that is there is used again."""
    if not (folder / "built").exists():
        shutil.rmtree(folder, ignore_errors=True)
        server = installation(folder, code)
        # Apart, since a command's peak memory starts from that of the process which starts it.
        with ProcessPoolExecutor(1) as helper:
            helper.submit(write_inputs, folder, judged).result()
        server.run("create_study", STUDY)
        server.run("import_photos", STUDY, folder / "photos.csv")
        server.run("import_runs", STUDY, *sorted(folder.glob("?.json")))
        server.run("pool", STUDY)
        server.run("import_judgments", STUDY, folder / "grades.csv", timeout=3600)
        (folder / "built").touch()
    return folder / "data"


class Cost(NamedTuple):
    """In seconds."""

    processor: float
    clock: float


def timed_command(server, *arguments):
    """Its cost and peak megabytes."""
    start = time.perf_counter()
    line = [sys.executable, server.manage, *map(str, arguments)]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(line, env=server.env, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tagpool {arguments[0]} failed")
    cost = Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start)
    return cost, usage.ru_maxrss / 1024


def threads(pid):
    """The folders in /proc of a process's threads, and of those of all that it started."""
    for thread in Path(f"/proc/{pid}/task").iterdir():
        yield thread
        for child in (thread / "children").read_text().split():
            yield from threads(child)


def peak_megabytes(server):
    statuses = [(each / "status").read_text() for each in threads(server.process.pid)]
    return max(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) / 1024


def processor_seconds(server):
    times = [(each / "schedstat").read_text().split()[0] for each in threads(server.process.pid)]
    return sum(map(int, times)) / 1e9


def open_page(visitor, path):
    # The server closes a connection that has been idle.
    visitor.connection.close()
    visitor.connection.timeout = 600
    status, content = visitor.request("GET", path)
    assert status == 200, f"{path} answered {status}: {content[:300]!r}"


class Grader(Assessor):
    """Changes one grade, again and again."""

    def __init__(self, link, study=STUDY):
        super().__init__(link, study)
        self.assignment, self.saves = self.claim()["assignment"], 0

    def change(self):
        self.connection.close()
        self.saves += 1
        given = self.given(
            self.assignment, self.assignment["tags"][0]["tag"], GRADES[self.saves % 4]
        )
        start = time.perf_counter()
        self.save([given])
        return time.perf_counter() - start


def saves_while_reading(reader, grader):
    """The seconds of 100 saves by themselves, and of 100 while the report is being read."""

    def saves():
        return [(time.sleep(0.05), grader.change())[1] for _ in range(100)]

    def read():
        while not done.is_set():
            open_page(reader, REPORT)

    alone, done = saves(), threading.Event()
    reading = threading.Thread(target=read)
    reading.start()
    try:
        return alone, saves()
    finally:
        done.set()
        reading.join()


def commands(folder):
    folder.mkdir(exist_ok=True)
    return {
        "export judgments": ["export", STUDY, "judgments", "-o", folder / "judgments.csv"],
        "export qrels": ["export", STUDY, "qrels", "-o", folder / "qrels.txt"],
        "tagpool report": ["report", STUDY, "--format", "json", "-o", folder / "report.json"],
    }


def measure(folder, code, data, repeats):
    """Costs and peak megabytes by what was timed, and the seconds of saves."""
    costs, megabytes = defaultdict(list), {}

    def run(name, arguments):
        taken, megabytes[name] = timed_command(server, *arguments)
        costs[name].append(taken)

    def visit(name, path):
        used, start = processor_seconds(server), time.perf_counter()
        open_page(reader, path)
        costs[name].append(Cost(processor_seconds(server) - used, time.perf_counter() - start))

    def forget():
        for file in (folder / "data" / "tmp").glob("*.arrays"):
            file.unlink()

    shutil.copytree(data, folder / "data")
    with installation(folder, code) as server:
        reading = server.invite(STUDY, "researcher-1", "--role", "researcher")
        grading = server.invite(STUDY, "assessor-1")
        for name, arguments in [*commands(folder).items()] * repeats:
            forget()
            run(f"{name}, first", arguments)

        forget()
        server.start()
        reader, grader = Visitor(reading), Grader(grading)
        visit("report, first visit", REPORT)
        for _ in range(repeats):
            grader.change()
            visit("report after a grade", REPORT)
            visit("report again", REPORT)
            visit("photo browser", f"{REPORT}photos/?a=d&b=a")
            visit("Export tab", f"/studies/{STUDY}/export/")
        megabytes["report after a grade"] = peak_megabytes(server)
        for name, arguments in [*commands(folder / "later").items()] * repeats:
            if code == ROOT:
                grader.change()
                run(name, arguments)
            else:
                costs[name] = costs[f"{name}, first"]
                megabytes[name] = megabytes[f"{name}, first"]
        saves = saves_while_reading(reader, grader)
        server.stop()
    medians = {
        name: Cost._make(map(statistics.median, zip(*each, strict=True)))
        for name, each in costs.items()
    }
    return medians, megabytes, saves


def require_same_results(old, new):
    if not filecmp.cmp(old / "qrels.txt", new / "qrels.txt", shallow=False):
        sys.exit("The qrels differ")
    with (old / "judgments.csv").open() as before, (new / "judgments.csv").open() as after:
        # Today's file has one more column, at the end.
        if any(a[:-1] != b.rpartition(",")[0] for a, b in zip(before, after, strict=True)):
            sys.exit("The judgments differ")
    reports = [json.loads((side / "report.json").read_text()) for side in (old, new)]
    if differing := [key for key in SAME_KEYS if reports[0][key] != reports[1][key]]:
        sys.exit(f"The reports differ in {', '.join(differing)}")


def verdict(target, met):
    return f"target {target}: {'met' if met else 'MISSED'}"


def show(old, new, tenth):
    (before, held_before, _), (after, held, _) = old, new
    for name, target in TARGETS.items():
        was, now = before[name], after[name]
        ratio, growth = was.processor / now.processor, now.processor / tenth[0][name].processor
        aim = f", {verdict(f'{target}x', ratio >= target)}" if target else ""
        print(f"{name}: {was.processor:.2f} s, now {now.processor:.3f} s; {ratio:.1f}x{aim}")
        print(f"  by the clock: {was.clock:.2f} s, now {now.clock:.3f} s")
        print(f"  {growth:.1f}x the time of a tenth of the photos, {verdict('12x', growth <= 12)}")
        if name in held:
            aim = ""
            if name.startswith("export"):
                aim = f", {verdict('200 MB', held[name] < 200)}"
            elif target:
                aim = f", {verdict('half', held[name] <= held_before[name] / 2)}"
            print(f"  {held_before[name]:.0f} MB, now {held[name]:.0f} MB{aim}")
    for side, (_, _, saves) in {OLD: old, "now": new}.items():
        alone, beside = (
            f"median {statistics.median(each) * 1000:.0f} ms, longest {max(each) * 1000:.0f} ms"
            for each in saves
        )
        print(f"a save, {side}: {alone}; while the report is read: {beside}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--photos", type=int, default=57_383)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the studies for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        code = old_code(folder / "code")
        large, small = (
            built_study((options.keep or folder).resolve() / f"study-{size}", code, size)
            for size in (options.photos, options.photos // 10)
        )
        old = measure(folder / "old", code, large, 1)
        new = measure(folder / "new", ROOT, large, options.repeats)
        tenth = measure(folder / "tenth", ROOT, small, options.repeats)
        require_same_results(folder / "old", folder / "new")
    show(old, new, tenth)


if __name__ == "__main__":
    main()
