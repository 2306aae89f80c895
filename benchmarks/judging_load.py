"""200 assessors at once, each giving a grade every two seconds for five minutes, against `tagpool
serve`.

    python benchmarks/judging_load.py [--assessors 200] [--seconds 300] [--postgres URL] [--batch]
    [--skip-sqlite] [--workers 2]

Each assessor has a connection of their own, and sends one request for each grade, and for each
photo a claim, two photos ahead, and its image. With --batch, the photo's grades that fell due while
a request was under way go together in the next, as the page sends them. Nothing is retried, so
every failed request is an error. Times run from the moment at which a grade was due, so a server
that falls behind cannot hide it. Afterwards the stored judgments and their history are compared
with the grades given. Targets: no error, no loss, and 99% of the grades saved within a second.

It runs on SQLite and then, given --postgres or TAGPOOL_DATABASE_URL, on a new database on that
cluster.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.assessors import GRADES, Assessor, served_study
from tests.servers import Server

PACE = 2.0
STORED = """
import json
from judging.models import GradeChange, Judgment
columns = "member__name", "photo__title", "tag", "grade"
print(json.dumps([list(model.objects.values_list(*columns)) for model in (Judgment, GradeChange)]))
"""


class Paced(Assessor):
    def __init__(self, link, name):
        super().__init__(link, "load")
        self.name, self.random = name, random.Random(name)
        self.queue, self.grades, self.errors, self.times = (
            [],
            [],
            [],
            {"grade": [], "next photo": []},
        )
        self.load_ahead()
        self.times["next photo"].clear()
        # Start in the middle of a photo, or everyone would turn the page in the same two seconds.
        tags = self.queue[0]["tags"]
        self.give([tags.pop() for _ in range(self.random.randrange(len(tags)))])

    def load_ahead(self):
        while len(self.queue) < 3:
            start, have = time.perf_counter(), [assignment["id"] for assignment in self.queue]
            assignment = self.claim(
                **({"skip": have, "ahead": True, "showing": have[0]} if have else {})
            )["assignment"]
            assert self.request("GET", assignment["photo"]["image"])[0] == 200, "no image"
            self.times["next photo"].append(time.perf_counter() - start)
            self.queue.append(assignment)

    def give(self, items):
        grades = [
            self.given(self.queue[0], item["tag"], self.random.choice(GRADES)) for item in items
        ]
        self.grades += [
            (self.name, self.queue[0]["photo"]["title"], g["tag"], g["grade"]) for g in grades
        ]
        self.save(grades)

    def work(self, start, seconds, batch):
        first = start + self.random.random() * PACE
        coming = [first + turn * PACE for turn in range(int(seconds / PACE))]
        while coming:
            time.sleep(max(0, coming[0] - time.perf_counter()))
            overdue = sum(moment <= time.perf_counter() for moment in coming) if batch else 1
            count = max(1, min(overdue, len(self.queue[0]["tags"]) if self.queue else 1))
            due, coming = coming[:count], coming[count:]
            try:
                self.give([self.queue[0]["tags"].pop() for _ in due])
                self.times["grade"] += [time.perf_counter() - moment for moment in due]
                if not self.queue[0]["tags"]:
                    del self.queue[0]
                    self.load_ahead()
            except (AssertionError, IndexError, OSError, http.client.HTTPException) as error:
                self.errors.append(repr(error))


def measure(postgres, options):
    with tempfile.TemporaryDirectory() as folder, Server(folder, postgres=postgres) as server:
        photos = max(5000, options.assessors * (5 + options.seconds // 50))
        links = served_study(server, "load", photos=photos, assessors=options.assessors)
        server.start("--workers", str(options.workers))
        people = [Paced(link, f"assessor-{n + 1}") for n, link in enumerate(links)]
        for person in people:
            # Setting up may take longer than the server keeps an idle connection.
            person.connection.close()
        start = time.perf_counter() + 1
        with ThreadPoolExecutor(len(people)) as threads:
            list(
                threads.map(
                    lambda person: person.work(start, options.seconds, options.batch), people
                )
            )
        server.stop()
        judgments, history = (
            Counter(map(tuple, rows)) for rows in json.loads(server.python(STORED))
        )

    given = Counter(grade for person in people for grade in person.grades)
    errors = Counter(error for person in people for error in person.errors)
    lost, extra = (given - (judgments & history)).total(), ((judgments | history) - given).total()
    print(
        f"{'PostgreSQL' if postgres else 'SQLite'}: {len(people)} assessors for {options.seconds} "
        f"s: {errors.total()} errors, {lost} of {given.total():,} grades lost, {extra} stored "
        f"twice or never given (target none: {'missed' if errors or lost or extra else 'met'})"
    )
    for kind in ("grade", "next photo"):
        if len(times := [seconds * 1e3 for person in people for seconds in person.times[kind]]) > 1:
            cuts = statistics.quantiles(times, n=100, method="inclusive")
            aim = f" (target 1 s: {'met' if cuts[98] < 1000 else 'missed'})"
            print(
                f"  {kind}: {len(times):,} timed, p50 {cuts[49]:.1f}, p95 {cuts[94]:.1f}, "
                f"p99 {cuts[98]:.1f} ms{aim if kind == 'grade' else ''}"
            )
    for error, count in errors.most_common(3):
        print(f"  {count} times: {error}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--assessors", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--postgres", metavar="URL", default=os.environ.get("TAGPOOL_DATABASE_URL"))
    parser.add_argument(
        "--batch", action="store_true", help="send waiting grades together, as the page does"
    )
    parser.add_argument("--skip-sqlite", action="store_true")
    parser.add_argument("--workers", type=int, default=2, help="the server's (default 2)")
    options = parser.parse_args()
    if not options.skip_sqlite:
        measure("", options)
    if options.postgres:
        measure(options.postgres, options)
    else:
        print("PostgreSQL: not run, since no cluster was given")


if __name__ == "__main__":
    main()
