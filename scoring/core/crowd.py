"""What a study says about workers from a crowd. It never holds a platform's id."""

from enum import StrEnum


class CheckKind(StrEnum):
    SETTLED = "settled"
    MADE_UP = "made_up"

    @property
    def words(self) -> str:
        if self is CheckKind.SETTLED:
            return "tags that an admin had settled"
        return "made-up bad tags from unrelated photos"


class Doubt(StrEnum):
    """Why a worker is flagged. `scoring.stats.workers` has the rules."""

    CHECKS = "checks"
    ONE_KEY = "one_key"
    AGREEMENT = "agreement"
    DONT_KNOW = "dont_know"
    SPEED = "speed"
    PASSING = "passing"
