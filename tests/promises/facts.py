"""Records of names: their text form, and which differences break a promise.

A record maps each subject, such as a command or a route, to a set of one-line facts about it.
"""

import json
import re
from pathlib import Path

RELEASES = sorted(Path(__file__).parent.glob("release-*"))
LIMIT = re.compile(r"(.+) (at least|at most) (\S+)")


def write_facts(path, record):
    lines = []
    for subject, facts in sorted(record.items()):
        lines.append(subject)
        lines.extend(f"  {fact}" for fact in sorted(facts))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def read_facts(path):
    record = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            record[next(reversed(record))].add(line.strip())
        else:
            record[line] = set()
    return record


def literal(value):
    """The same text for a tuple as for a list, and for 0.0 as for 0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def key_paths(value, path=""):
    """The keys of a JSON value at every depth, such as `comparisons[].p`."""
    paths = set()
    if isinstance(value, dict):
        for key, item in value.items():
            below = f"{path}.{key}" if path else key
            paths |= {below} | key_paths(item, below)
    elif isinstance(value, list):
        for item in value:
            paths |= key_paths(item, f"{path}[]")
    return paths


def broken_promises(released, today):
    """A subject may gain facts, need less and widen its limits. Nothing else may change."""
    broken = []
    for subject, facts in released.items():
        if subject not in today:
            broken.append(f"{subject}: gone")
            continue
        for fact in sorted(facts - set(today[subject])):
            if not fact.startswith("needs ") and not _is_widened(fact, today[subject]):
                broken.append(f"{subject}: no longer true: {fact}")
        for fact in sorted(set(today[subject]) - facts):
            if fact.startswith("needs ") and not _is_inside_something_new(fact, facts):
                broken.append(f"{subject}: now {fact}")
    return broken


def _is_widened(fact, facts_today):
    limit = LIMIT.fullmatch(fact)
    if not limit:
        return False
    for other in map(LIMIT.fullmatch, facts_today):
        if other and other.group(1, 2) == limit.group(1, 2):
            growth = float(other[3]) - float(limit[3])
            return growth > 0 if limit[2] == "at most" else growth < 0
    return True


def _is_inside_something_new(need, released_facts):
    """A new, optional object in a request's body may have keys that it needs."""
    parent = need.removeprefix("needs ").rpartition(".")[0].removesuffix("[]")
    return bool(parent) and not any(fact.startswith(f"{parent}:") for fact in released_facts)
