"""Sharing a sample's photos out among tag classes and topics."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from scoring.core.records import PhotoRecord
from scoring.core.tags import TAG_CLASSES

#: The photos that can be drawn, by topic and then by class.
Cells = dict[str, dict[str, list[PhotoRecord]]]


def even_shares(total: int, available: Mapping[str, int]) -> dict[str, int]:
    """Equal shares of `total`, where the others make up for one that has too few."""
    shares: dict[str, int] = {}
    for name in sorted(available, key=available.__getitem__):
        shares[name] = min(available[name], total // (len(available) - len(shares)))
        total -= shares[name]
    return shares


def proportional(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """Shares of `total` in proportion to `sizes`, by largest remainder."""
    whole = sum(sizes.values())
    shares = {name: size * total // whole for name, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda name: -(sizes[name] * total % whole))
    for name in by_remainder[: total - sum(shares.values())]:
        shares[name] += 1
    return shares


def spread(quotas: Mapping[str, int], cells: Cells) -> dict[str, Counter[str]]:
    """How many photos each topic gives of each class.

    Topics take turns until the classes' quotas are full.

    A topic whose classes are all full still gets its turn if other topics can swap to a class that
    has room.
    """
    room = dict(quotas)
    taken: dict[str, Counter[str]] = {topic: Counter() for topic in cells}
    # For classes (a, b): the topics that have given an a, and have a b to give instead.
    swaps: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    def spare(topic: str) -> list[str]:
        return [name for name in TAG_CLASSES if taken[topic][name] < len(cells[topic][name])]

    def take(topic: str, name: str, number: int) -> None:
        taken[topic][name] += number
        room[name] -= number
        has = spare(topic)
        for a in TAG_CLASSES:
            for b in TAG_CLASSES:
                if taken[topic][a] and b in has:
                    swaps[a, b][topic] = None
                else:
                    swaps[a, b].pop(topic, None)

    def turn(topic: str) -> bool:
        paths = [
            [name]
            for name in sorted(spare(topic), key=lambda name: (taken[topic][name], -room[name]))
        ]
        for path in paths:
            if room[path[-1]]:
                moves = [(next(iter(swaps[a, b])), a, b) for a, b in pairwise(path)]
                take(topic, path[0], 1)
                for other, a, b in moves:
                    take(other, a, -1)
                    take(other, b, 1)
                return True
            reached = {each[-1] for each in paths}
            paths += [[*path, b] for b in TAG_CLASSES if swaps[path[-1], b] and b not in reached]
        return False

    playing = list(cells)
    while playing:
        playing = [topic for topic in playing if turn(topic)]
    return taken
