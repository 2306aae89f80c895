"""The judging cycle, over real HTTP against `tagpool serve`: save 25 grades, then get the next
photo.

    python benchmarks/judging_cycle.py [--potato-script potato_cycle.py --potato DIR/bin/potato]
    [--only peer|size|ahead] [--workers 2]

A cycle is two requests, with a session and a CSRF token, as the page sends them. The image is not
fetched.

peer: cycles per second in a study of 5,000 photos, with 1 client and with 10. Given a script that
times the same cycle in Potato and prints {"clients": n, "cycles_per_s": x} lines, it runs that
straight afterwards. Targets: 7 times Potato's rate with 1 client, and 6 times with 10.

size: the mean cost of a cycle in a study of 57,383 photos, nine tenths of them judged by ten
assessors, over that in a new study of 331. Each has a server and a database of its own, and one of
its assessors; the two take turns, so that other load hits both alike. Target: at most 1.5.

ahead: the same for a claim alone, in two studies of 57,383 photos with overlap 2. In one, the
assessor has already judged half of the photos, and nobody else any. Target: at most 2.

It uses SQLite, or a new database on the cluster in TAGPOOL_DATABASE_URL.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.assessors import Assessor, served_study
from tests.servers import Server

SMALL = 331
#: By the number of clients: how many times Potato's rate.
TARGETS = {1: 7, 10: 6}


class Cycler(Assessor):
    def __init__(self, link):
        super().__init__(link, "bench")
        self.assignment, self.claims = self.claim()["assignment"], []

    def cycle(self):
        start = time.perf_counter()
        assert len(self.assignment["tags"]) == 25
        self.finish(self.assignment)
        saved = time.perf_counter()
        self.assignment = self.claim()["assignment"]
        self.claims.append(time.perf_counter() - saved)
        return time.perf_counter() - start


def rate(links, cycles):
    clients = [Cycler(link) for link in links]
    start = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as threads:
        batches = threads.map(
            lambda client: [client.cycle() for _ in range(cycles // len(clients))], clients
        )
        times = [seconds for batch in batches for seconds in batch]
    return len(times) / (time.perf_counter() - start), statistics.quantiles(times, n=100)


def against_peer(folder, options):
    with Server(folder / "peer") as server:
        links = served_study(server, "bench", photos=5000, assessors=11)
        server.start("--workers", str(options.workers))
        ours = {1: rate(links[:1], options.cycles), 10: rate(links[1:], options.cycles)}
    theirs = {}
    if options.potato:
        lines = subprocess.check_output(
            [sys.executable, options.potato_script, options.potato], text=True
        )
        theirs = {
            row["clients"]: row["cycles_per_s"] for row in map(json.loads, lines.splitlines())
        }
    for clients, (per_second, cuts) in ours.items():
        line = (
            f"{clients:2} at once: {per_second:.1f} cycles/s, p50 {cuts[49] * 1e3:.1f} ms, "
            f"p95 {cuts[94] * 1e3:.1f} ms"
        )
        if theirs:
            ratio, target = per_second / theirs[clients], TARGETS[clients]
            print(
                f"{line}; Potato {theirs[clients]}: {ratio:.1f}x (target {target}x: "
                f"{'met' if ratio >= target else 'missed'})"
            )
        else:
            print(f"{line} (Potato was not given)")


def against_size(folder, options):
    with Server(folder / "small") as small, Server(folder / "large") as large:
        links = [
            served_study(small, "bench", photos=SMALL, assessors=10)[0],
            served_study(large, "bench", photos=options.photos, assessors=10, judged=0.9)[0],
        ]
        small.start("--workers", str(options.workers))
        large.start("--workers", str(options.workers))
        clients = [Cycler(link) for link in links]
        turns = [
            [client.cycle() for client in clients]
            for _ in range(min(300, options.photos // 10 - 1))
        ]
    few, many = (statistics.mean(times) * 1e3 for times in zip(*turns, strict=True))
    print(
        f"A cycle takes {few:.1f} ms with {SMALL} photos and {many:.1f} ms with "
        f"{options.photos:,}, nine tenths judged: {many / few:.2f}x (target 1.5x: "
        f"{'met' if many <= 1.5 * few else 'missed'})"
    )


def far_ahead(folder, options):
    study = {"photos": options.photos, "assessors": 1, "overlap": 2}
    with Server(folder / "plain") as plain, Server(folder / "ahead") as ahead:
        links = served_study(plain, "bench", **study)
        links += served_study(ahead, "bench", **study, judged=0.5)
        for server in (plain, ahead):
            server.start("--workers", str(options.workers))
        clients = [Cycler(link) for link in links]
        for client in clients * min(200, options.photos // 4):
            client.cycle()
    near, far = (statistics.median(client.claims) * 1e3 for client in clients)
    print(
        f"A claim at overlap 2 takes {near:.1f} ms, and {far:.1f} ms for someone who is "
        f"{options.photos // 2:,} photos ahead: {far / near:.2f}x (target 2x: "
        f"{'met' if far <= 2 * near else 'missed'})"
    )


PARTS = {"peer": against_peer, "size": against_size, "ahead": far_ahead}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--potato-script", help="the script that times Potato's cycle")
    parser.add_argument("--potato", help="the potato program, which that script is given")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--cycles", type=int, default=500, help="for each rate (default 500)")
    parser.add_argument("--photos", type=int, default=57_383, help="in the large study")
    parser.add_argument("--workers", type=int, default=2, help="the server's (default 2)")
    options = parser.parse_args()
    if bool(options.potato) != bool(options.potato_script):
        parser.error("--potato and --potato-script go together")
    print("PostgreSQL" if os.environ.get("TAGPOOL_DATABASE_URL") else "SQLite", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, part in PARTS.items():
            if options.only in (None, name):
                part(Path(folder), options)


if __name__ == "__main__":
    main()
