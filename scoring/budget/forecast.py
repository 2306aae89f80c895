"""What a budget buys, roughly, before any grade is given."""

import math
from typing import NamedTuple

from scoring.errors import InputError, counted
from scoring.stats.statistics import Z_ALPHA

#: The least budget is that of so many whole pools, which reaches about three times as many photos.
LEAST_POOLS = 20
#: As in the replays: the share of a photo's pool that is drawn, and the deviation of MRR.
DRAWN_SHARE, DEVIATION = 1 / 3, 0.35
SECONDS_A_GRADE = 2


def catching_up(grades: float) -> int:
    """What it takes to draw late tags whose whole judging takes `grades`, with room to spare."""
    return math.ceil(grades / 2 / 10) * 10


class Forecast(NamedTuple):
    budget: int
    #: The photos with a pool, and the grades that judging all of it would still take.
    pooled_photos: int
    whole_pool: int

    @property
    def least(self) -> int:
        share = min(1, LEAST_POOLS / max(1, self.pooled_photos))
        return math.ceil(share * self.whole_pool)

    @property
    def photos(self) -> int:
        share = min(1, self.budget / DRAWN_SHARE / max(1, self.whole_pool))
        return round(share * self.pooled_photos)

    @property
    def hours(self) -> float:
        return min(self.budget, self.whole_pool) * SECONDS_A_GRADE / 3600

    @property
    def margin(self) -> float:
        """Half the width of a 95% interval of MRR."""
        return Z_ALPHA * DEVIATION / math.sqrt(max(1, self.photos))

    def require_enough(self) -> None:
        if self.budget < self.least:
            raise InputError(
                f"A budget of {counted(self.budget, 'grade')} is too small to give estimates for "
                f"this pool. The least is {self.least:,}: raise it in the study’s settings."
            )

    def sentence(self) -> str:
        budget = f"The budget of {counted(self.budget, 'grade')}"
        if self.budget >= self.whole_pool:
            return f"{budget} covers the whole pool, so every tag will be judged."
        return (
            f"{budget} reaches about {self.photos:,} of the {counted(self.pooled_photos, 'photo')} "
            f"in {self.hours:,.1f} hours, at {SECONDS_A_GRADE} seconds a grade. Expect intervals "
            f"of about ±{self.margin:.3f} for MRR. The whole pool would take {self.whole_pool:,}."
        )
