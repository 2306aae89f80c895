"""Making up checks: tags that were proposed for unrelated photos, and so are very likely bad."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from random import Random
from typing import NamedTuple

#: Made-up tags come from the pools of so many photos.
DONORS = 200
#: Words that start alike for so long may well mean the same: "swim" and "swimming".
STEM = 4
#: The tags are drawn from this share of the candidates, so that workers get different ones.
LEAST_RELATED = 0.25


class Donor(NamedTuple):
    topic: str
    pool: frozenset[str]


def made_up_tags(
    count: int,
    photo: Donor,
    texts: Iterable[str],
    others: Collection[Donor],
    random: Random,
    used: Collection[str] = (),
) -> list[str]:
    """Up to `count` tags for the photo. None resembles a word of its pool or of `texts`.

    A tag is the more related, the more pools it is in and the more those resemble the photo's.
    Those that the worker has had, `used`, come last, so that one wrong check is not missed twice.
    """
    related: defaultdict[str, float] = defaultdict(float)
    for other in others:
        shared = len(photo.pool & other.pool) / max(1, len(other.pool))
        same_topic = bool(photo.topic) and photo.topic == other.topic
        for tag in other.pool - photo.pool:
            related[tag] += 1 / len(others) + shared + same_topic
    known = _stems(" ".join([*photo.pool, *texts]))
    candidates = sorted(related, key=lambda tag: (related[tag], tag))
    wanted = max(count, round(LEAST_RELATED * len(candidates)))
    fit = [tag for tag in candidates[: 3 * wanted] if known.isdisjoint(_stems(tag))]
    fresh = [tag for tag in fit if tag not in used][:wanted]
    chosen = random.sample(fresh, min(count, len(fresh)))
    return [*chosen, *(tag for tag in fit if tag in used)][:count]


def _stems(text: str) -> set[str]:
    words = re.findall(r"\w+", text.casefold())
    return {word.removesuffix("s")[:STEM] if word.isalpha() else word for word in words}
