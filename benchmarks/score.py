"""Whole processes, from files on disk to printed scores: `tagpool score` against pytrec_eval,
ir_measures and ranx.

Method. The input is simulated at HARRISON's size: ids like its paths, 997 tags of Zipf-like
frequency, 1 to 10 gold tags (4.5 on average) and 10 ranked tags a photo. Each program is started
afresh, reads qrels and run with its own parser, and prints MRR, S@1, S@5 and P@5; Tagpool also
works out its three other default measures, intervals and warnings. The programs take turns. Time is
the least wall-clock time of the repeats, memory the peak resident size. Every peer's four numbers
must equal Tagpool's. For CSV and JSON runs, pytrec_eval reads the same run as TREC.

A first round on a tiny input fills the caches of bytecode and of ranx's compiler. ir_measures and
ranx are slower than pytrec_eval, so they run on the first input only, once each. ranx is no
dependency: install it anywhere and name that Python with --ranx-python. Needs Linux or macOS.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEASURES = ("MRR", "S@1", "S@5", "P@5")
PEERS = {
    "pytrec_eval": """
import sys, pytrec_eval
qrels, run = pytrec_eval.parse_qrel(open(sys.argv[1])), pytrec_eval.parse_run(open(sys.argv[2]))
evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", "success.1,5", "P.5"})
rows, names = evaluator.evaluate(run).values(), ("recip_rank", "success_1", "success_5", "P_5")
print([sum(row[name] for row in rows) / len(rows) for name in names])
""",
    "ir_measures": """
import sys, ir_measures
from ir_measures import RR, Success, P
measures = [RR, Success@1, Success@5, P@5]
found = ir_measures.calc_aggregate(
    measures, ir_measures.read_trec_qrels(sys.argv[1]), ir_measures.read_trec_run(sys.argv[2])
)
print([found[measure] for measure in measures])
""",
    "ranx": """
import sys, ranx
qrels = ranx.Qrels.from_file(sys.argv[1], kind="trec")
run = ranx.Run.from_file(sys.argv[2], kind="trec")
scores = ranx.evaluate(qrels, run, ["mrr", "hit_rate@1", "hit_rate@5", "precision@5"])
print([float(x) for x in scores.values()])
""",
}


def write_inputs(folder: Path, photos: int, variants: bool) -> None:
    import numpy as np

    random = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    tags = sorted({"".join(random.choice(letters, random.integers(3, 12))) for _ in range(1100)})[
        :997
    ]
    weights = 1 / np.arange(3, 1000)

    def draw(sizes: list[int]) -> list[list[str]]:
        rows = random.choice(997, (photos, 30), p=weights / weights.sum())
        return [
            [tags[n] for n in dict.fromkeys(row.tolist())][:size]
            for row, size in zip(rows, sizes, strict=True)
        ]

    ids = [f"instagram_dataset/{tags[n * 50 // photos]}/image_{n}.jpg" for n in range(photos)]
    gold = draw((1 + random.binomial(9, 3.5 / 9, photos)).tolist())
    rankings = dict(zip(ids, draw([10] * photos), strict=True))
    # Apart by more than a float32 can blur: pytrec_eval holds scores as those.
    scores = ((np.arange(9, -1, -1) + 0.9 * random.random((photos, 10))) / 10).tolist()

    def rows():
        for (photo, ranking), row in zip(rankings.items(), scores, strict=True):
            for rank, tag in enumerate(ranking):
                yield photo, tag, rank + 1, row[rank]

    with (folder / "qrels").open("w") as file:
        file.writelines(
            f"{photo} 0 {tag} 1\n" for photo, row in zip(ids, gold, strict=True) for tag in row
        )
    with (folder / "sorted.run").open("w") as file:
        file.writelines(
            f"{photo} Q0 {tag} {rank} {score:.6f} system\n" for photo, tag, rank, score in rows()
        )
    if variants:
        lines = [
            f"{photo} Q0 {tag} {rank} {score!r} system\n" for photo, tag, rank, score in rows()
        ]
        (folder / "shuffled.run").write_text(
            "".join(lines[n] for n in random.permutation(len(lines)))
        )
        with (folder / "long.csv").open("w", newline="") as file:
            table = ((photo, tag, f"{score:.6f}") for photo, tag, _, score in rows())
            csv.writer(file).writerows([("photo_id", "tag", "score"), *table])
        with (folder / "quoted.csv").open("w", newline="") as file:
            table = ((photo, tag, rank) for photo, tag, rank, _ in rows())
            csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
                [("photo_id", "tag", "rank"), *table]
            )
        with (folder / "wide.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("photo_id", "tags"), *rankings.items()])
        (folder / "lists.json").write_text(json.dumps(rankings))
        scored = {
            p: dict(zip(r, s, strict=False))
            for (p, r), s in zip(rankings.items(), scores, strict=True)
        }
        (folder / "scores.json").write_text(json.dumps(scored))
        records = (
            json.dumps({"photo_id": photo, "tags": ranking}) + "\n"
            for photo, ranking in rankings.items()
        )
        (folder / "lines.jsonl").write_text("".join(records))


def measure(command: list[object], cpu: bool) -> tuple[float, float, list[float]]:
    """Seconds, megabytes and the four scores of one process."""
    start = time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = usage.ru_utime + usage.ru_stime if cpu else time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} failed on {command[-1]}")
    found = json.loads(output)
    if isinstance(found, dict):
        found = [next(iter(found["systems"].values()))[name] for name in MEASURES]
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), found


def race(
    commands: dict[str, list[object]], repeats: int, cpu: bool
) -> dict[str, tuple[float, float]]:
    rounds = [
        {name: measure(command, cpu) for name, command in commands.items()} for _ in range(repeats)
    ]
    scores = {name: result[2] for name, result in rounds[0].items()}
    first = next(iter(scores.values()))
    if any(
        abs(a - b) > 1e-9 for found in scores.values() for a, b in zip(first, found, strict=True)
    ):
        sys.exit(f"The scores differ: {scores}")
    return {
        name: (min(r[name][0] for r in rounds), max(r[name][1] for r in rounds))
        for name in commands
    }


def show(
    title: str,
    ours: tuple[float, float],
    peer: str,
    theirs: tuple[float, float],
    speed=0.0,
    memory=0.0,
) -> None:
    faster, share = theirs[0] / ours[0], ours[1] / theirs[1]
    line = (
        f"{title:<36} {ours[0]:5.2f} s {ours[1]:4.0f} MB | {peer:<11} {theirs[0]:5.2f} s "
        f"{theirs[1]:5.0f} MB | "
    )
    line += f"{faster:5.1f}x as fast, {share:.2f} of the memory"
    if speed:
        target = f"{speed:g}x" + f", {memory:.2f}" * bool(memory)
        line += (
            f" | target {target}: "
            f"{'met' if faster >= speed and share <= (memory or share) else 'MISSED'}"
        )
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=57_383)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--skip-large", action="store_true", help="leave out the input with ten times the photos"
    )
    parser.add_argument(
        "--cpu", action="store_true", help="take CPU time, for a machine that is busy"
    )
    parser.add_argument("--ranx-python", default=sys.executable, help="a Python that has ranx")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only write the inputs there")
    parser.add_argument("--only-sorted", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        write_inputs(options.write, options.photos, not options.only_sorted)
        return

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Every program gets the bytecode cache that an ordinary installation has.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")

        def write(photos: int, *flags: str) -> None:
            # In a process of its own: a child's peak memory starts from its parent's.
            subprocess.run(
                [sys.executable, __file__, "--write", name, "--photos", str(photos), *flags],
                check=True,
            )

        def ours(run: str) -> list[object]:
            tagpool = Path(sys.executable).with_name("tagpool")
            return [tagpool, "score", "--format", "json", folder / "qrels", folder / run]

        def peer(name: str, run: str = "sorted.run") -> list[object]:
            python = options.ranx_python if name == "ranx" else sys.executable
            return [python, "-c", PEERS[name], folder / "qrels", folder / run]

        def duel(
            title: str, run: str, repeats: int, speed: float, memory: float = 0
        ) -> tuple[float, float]:
            trec = run if run.endswith(".run") else "sorted.run"
            found = race(
                {"tagpool": ours(run), "pytrec_eval": peer("pytrec_eval", trec)},
                repeats,
                options.cpu,
            )
            show(title, found["tagpool"], "pytrec_eval", found["pytrec_eval"], speed, memory)
            return found["tagpool"]

        others = ["ir_measures", "ranx"]
        if subprocess.run(
            [options.ranx_python, "-c", "import ranx"], capture_output=True
        ).returncode:
            print("ranx is not installed: see --ranx-python")
            others.pop()
        write(20)
        race(
            {"tagpool": ours("long.csv")} | {name: peer(name) for name in ("pytrec_eval", *others)},
            1,
            options.cpu,
        )

        write(options.photos)
        title = f"{options.photos:,} photos, six decimals"
        best = duel(title, "sorted.run", options.repeats, 4, 1 / 2)
        for other in others:
            show(
                title,
                best,
                other,
                race({"tagpool": ours("sorted.run"), other: peer(other)}, 1, options.cpu)[other],
            )
        duel("shuffled lines, full precision", "shuffled.run", options.repeats, 2)
        for run in (
            "long.csv",
            "quoted.csv",
            "wide.csv",
            "lists.json",
            "scores.json",
            "lines.jsonl",
        ):
            duel(f"the run as {run}", run, min(2, options.repeats), 1)
        if not options.skip_large:
            write(10 * options.photos, "--only-sorted")
            duel(
                f"{10 * options.photos:,} photos, six decimals",
                "sorted.run",
                min(2, options.repeats),
                4,
                1 / 3,
            )


if __name__ == "__main__":
    main()
