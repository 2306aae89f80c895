"""Which tags to ask for next. Photos are taken in their seeded order, while the budget lasts."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scoring.budget.chances import chances
from scoring.budget.model import Model
from scoring.core.sample import Sample
from scoring.core.study import StudyData
from scoring.core.taglists import Flags, Floats, Ints

#: The first step takes this share of the budget, and at least so many grades.
FIRST_SHARE, FIRST_GRADES = 0.12, 200
#: With this share of a first step's grades to fit the model to, all the rest is drawn.
ENOUGH = 0.6
#: With no more than this share of the budget left once every photo is reached, it stays unspent.
SPARE = 0.03
#: Bounds the memory that the chances of one batch of photos take.
_CELLS_AT_ONCE = 400_000
_BITS = 52


class Step(NamedTuple):
    #: With the new draws. It is closed if this was the last step.
    sample: Sample
    #: Those whose draws have changed.
    photos: Ints
    #: All the grades that the sample now asks for.
    grades: int


def seeded_number(seed: int, *names: object) -> int:
    """A random whole number below 2^52, the same on every machine."""
    digest = hashlib.sha256("\0".join(map(str, [seed, *names])).encode()).digest()
    return int.from_bytes(digest[:7]) >> (56 - _BITS)


def next_step(data: StudyData) -> Step:
    assert data.sample
    step = _Drawing(data, data.sample)
    if step.cost(data.pool & ~data.sample.drawn) <= step.left:
        step.complete_photos()
        return step.result(closed=True)
    first = max(FIRST_GRADES, round(FIRST_SHARE * data.sample.budget))
    is_last = step.cost(data.tally.judged) >= ENOUGH * first or step.left <= first
    reached_all = step.draw_photos(step.left if is_last else first)
    has_much_left = step.left > SPARE * data.sample.budget
    if is_last and reached_all and has_much_left:
        step.complete_photos()
    return step.result(closed=is_last)


class _Drawing:
    def __init__(self, data: StudyData, before: Sample) -> None:
        self.data, self.before, self.overlaps = data, before, data.pair_overlaps()
        self.sample = replace(before, chances=before.chances.copy(), drawn=before.drawn.copy())
        self.left = before.budget - self.cost(before.drawn & ~before.known)

    def cost(self, pairs: "Flags | Ints") -> int:
        return int(self.overlaps[pairs].sum())

    def result(self, *, closed: bool) -> Step:
        changed = self.data.pairs.on_photos(self.sample.chances != self.before.chances)
        sample = replace(self.sample, closed=closed)
        return Step(sample, np.flatnonzero(changed), sample.budget - self.left)

    def _in_order(self, wanted: Flags) -> Ints:
        """The photos that have one of the `wanted` pairs."""
        photos = np.flatnonzero(self.data.pairs.on_photos(wanted))
        return photos[self.data.photos.positions[photos].argsort(kind="stable")]

    def draw_photos(self, allowance: int) -> bool:
        """Give the tags that have no chance their turn, until a photo costs more than is left of
        `allowance`. The first photo may take more. Returns whether none is left.
        """
        data, sample = self.data, self.sample
        fresh, untouched = data.pool & (sample.chances == 0), self.left
        for photo, pairs, given in self._chances(fresh):
            numbers = [
                seeded_number(sample.seed, data.photos.ids[photo], tag)
                for tag in data.pairs.texts(pairs)
            ]
            drawn = pairs[np.array(numbers) < given * 2**_BITS]
            spent, cost = untouched - self.left, self.cost(drawn)
            if cost > self.left or (spent and spent + cost > allowance):
                return False
            sample.chances[pairs], sample.drawn[drawn] = given, True
            self.left -= cost
        return True

    def _chances(self, fresh: Flags) -> Iterator[tuple[int, Ints, Floats]]:
        """Each photo in turn, with its `fresh` pairs and their chances."""
        data, order = self.data, self._in_order(fresh)
        predict = Model(data, np.ones(len(data.photos), bool)).fitted()
        rankings = [run.rankings for run in data.runs if run.pooled]
        affordable = self.left / max(1, self.cost(fresh))
        size = max(1, _CELLS_AT_ONCE // (len(rankings) ** 2 * data.depth))
        for start in range(0, len(order), size):
            photos = order[start : start + size]
            chosen = np.zeros(len(data.photos), bool)
            chosen[photos] = True
            pairs = np.flatnonzero(data.pairs.within(chosen))
            slots = [each.slots(photos, data.depth) for each in rankings]
            places = [np.where(each < 0, -1, pairs.searchsorted(each)) for each in slots]
            given = chances(places, predict(pairs).astype(np.float64), affordable)
            for photo in photos.tolist():
                own = data.pairs.of(photo, fresh)
                yield photo, own, given[pairs.searchsorted(own)]

    def complete_photos(self) -> None:
        """Spend what is left on whole pools. Their chances become 1, whatever was drawn."""
        data, sample = self.data, self.sample
        for photo in self._in_order(data.pool & (sample.chances < 1)).tolist():
            pairs = data.pairs.of(photo, data.pool)
            if (cost := self.cost(pairs[~sample.drawn[pairs]])) > self.left:
                return
            sample.chances[pairs], sample.drawn[pairs] = 1, True
            self.left -= cost
