"""The longest that a save takes beside bulk work on a large study, and beside slow downloads.

The study is that of `results.py`: 57,383 photos, four runs and 1.4 million simulated grades. Each
piece of work runs as a process of its own, as jobs do. Meanwhile two assessors each save a grade
five times a second over HTTP: one in another study, and one in the large study, from when it has a
pool until it is deleted. Last, 50 visitors begin to download a 30 MB image, and read no further.
Targets: no error, and no save that takes a second. Fitting and drawing for a budget of 50,000
should take no longer than pooling.

Uses PostgreSQL if TAGPOOL_DATABASE_URL is set.
"""

import argparse
import socket
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.results import STUDY, Grader, verdict, write_inputs
from tests.assessors import served_study
from tests.servers import Server

DOWNLOADS, BUDGET = 50, 50_000
SERVICES = f"""
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.runs.importing import remove_run
from judging.studies.deletion import delete_study
from judging.studies.editing import find_study, update_study
study = find_study({STUDY!r})
"""
CHANGES = {
    "leave out an assessor": (
        "update_member(member=study.members.get(name='simulated-0'),"
        " change=MemberChange(excluded=True))"
    ),
    "raise the overlap": "update_study(study=study, overlap=2)",
    "remove a run": "remove_run(run=study.runs.get(system='d'))",
}


@contextmanager
def saving(name, graders, longest):
    """Time the graders' saves during the block, print the result, and add to `longest`."""

    def save(grader):
        times = [grader.change()]
        while not done.wait(0.2):
            times.append(grader.change())
        return times

    done, start = threading.Event(), time.perf_counter()
    with ThreadPoolExecutor() as threads:
        batches = threads.map(save, graders)
        try:
            yield
        finally:
            done.set()
        times = [seconds for batch in batches for seconds in batch]
    longest.append(max(times))
    print(
        f"{name}, {time.perf_counter() - start:.0f} s: {len(times)} saves, median "
        f"{statistics.median(times) * 1000:.0f} ms, longest {max(times) * 1000:.0f} ms",
        flush=True,
    )


@contextmanager
def slow_downloads(server, visitor):
    for image in (server.data_dir / "files" / "images").glob("*/*.*"):
        with image.open("ab") as file:
            file.truncate(30_000_000)
    cookies = "; ".join(f"{name}={value}" for name, value in visitor.cookies.items())
    path = visitor.assignment["photo"]["image"]
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\n\r\n".encode()
    with ExitStack() as stack:
        for _ in range(DOWNLOADS):
            slow = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 30))
            slow.sendall(request)
            assert slow.recv(12) == b"HTTP/1.1 200"
        yield


def write_first_step(folder):
    """Those of the grades that the budget asks for."""
    with (folder / "pool.csv").open() as pool:
        asked = {tuple(line.split(",")[:2]) for line in pool if ",true," in line}
    with (folder / "grades.csv").open() as grades, (folder / "first.csv").open("w") as first:
        first.write(next(grades))
        first.writelines(line for line in grades if tuple(line.split(",")[:2]) in asked)


def measure(server, folder):
    def command(name, *arguments):
        with saving(name, graders, longest):
            server.run(name, *arguments, timeout=3600)

    def service(name, call):
        with saving(name, graders, longest):
            server.python(SERVICES + call)

    [link] = served_study(server, "other", photos=20, assessors=1)
    graders, longest = [Grader(link, "other")], []
    server.run("create_study", STUDY)
    command("import_photos", STUDY, folder / "photos.csv")
    command("import_runs", STUDY, *sorted(folder.glob("?.json")))
    command("pool", STUDY)
    service("set a budget, and draw the first step", f"update_study(study=study, budget={BUDGET})")
    graders.append(Grader(server.invite(STUDY, "assessor-1")))
    server.run("export", STUDY, "pool", "-o", folder / "pool.csv")
    write_first_step(folder)
    with saving("import the first step, fit and draw", graders, longest):
        server.run("import_judgments", STUDY, folder / "first.csv")
    with saving("report on it", graders, longest):
        server.run("report", STUDY)
    service("raise it to the whole pool", "update_study(study=study, budget=10**9)")
    # That is an ordinary study in all but name, and the changes below need the name too.
    server.python(SERVICES + "study.budget, study.drawing = None, ''; study.save()")
    command("import_judgments", STUDY, folder / "grades.csv")
    command("recommend", STUDY, "--strategy", "vote")
    for name, call in CHANGES.items():
        service(name, call)
    command("pool", STUDY)
    command("export", STUDY, "judgments", "-o", folder / "judgments.csv")
    command("backup", folder / "backup.zip")
    graders.pop()
    service("delete the study", "delete_study(study=study, typed_name=study.slug)")
    with saving(f"{DOWNLOADS} slow downloads", graders, longest), slow_downloads(server, *graders):
        time.sleep(5)
    return max(longest)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--photos", type=int, default=57_383)
    parser.add_argument("--workers", type=int, default=2, help="the server's (default 2)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        write_inputs(Path(folder), options.photos)
        server.start("--workers", str(options.workers))
        longest = measure(server, Path(folder))
    print(f"The longest save took {longest * 1000:.0f} ms, {verdict('1 s', longest < 1)}")


if __name__ == "__main__":
    main()
