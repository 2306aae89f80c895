"""What a study with a budget has drawn. `scoring.budget` has the method."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scoring.core.pairs import Pairs
from scoring.core.taglists import Flags, Floats

#: No tag's chance is lower, so that a wrong prediction is found out.
FLOOR = 0.05


class Draw(NamedTuple):
    """One photo's part of the sample."""

    #: Each tag's chance of being drawn. A tag without one has not had its turn.
    chances: dict[str, float]
    drawn: list[str]
    #: Those that had their grades before the sample began. They are drawn, and cost nothing.
    known: list[str]

    def cost(self, overlap: int) -> int:
        return (len(self.drawn) - len(self.known)) * overlap


@dataclass(frozen=True, eq=False)
class Sample:
    """The `Draw`s of all photos, as arrays over the pairs. A chance of 0 stands for none."""

    budget: int
    seed: int
    #: Nothing more is going to be drawn.
    closed: bool
    chances: Floats
    drawn: Flags
    known: Flags

    @classmethod
    def empty(cls, pairs: Pairs, *, budget: int, seed: int, closed: bool = False) -> "Sample":
        return cls(budget, seed, closed, np.zeros(len(pairs)), pairs.flags(), pairs.flags())

    def add(self, pairs: Pairs, photo: int, draw: Draw) -> None:
        """Only while the sample is being put together."""
        found = pairs.find(np.full(len(draw.chances), photo), pairs.codes(draw.chances))
        drawn, known = set(draw.drawn), set(draw.known)
        self.chances[found] = list(draw.chances.values())
        self.drawn[found] = [tag in drawn for tag in draw.chances]
        self.known[found] = [tag in known for tag in draw.chances]

    def of(self, pairs: Pairs, photo: int) -> Draw:
        own = np.arange(pairs.starts[photo], pairs.starts[photo + 1])
        own = own[self.chances[own] > 0]
        return Draw(
            dict(zip(pairs.texts(own), self.chances[own].tolist(), strict=True)),
            pairs.texts(own[self.drawn[own]]),
            pairs.texts(own[self.known[own]]),
        )
