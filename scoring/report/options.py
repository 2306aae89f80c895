"""How systems are compared, and the flags with which `score` and `report` set it."""

from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from scoring.errors import InputError, quoted

TESTS = ("t", "randomization")
MAX_DRAWS = 1_000_000
MIN_DETECT = 0.0001


@dataclass(frozen=True, slots=True)
class ComparisonOptions:
    #: The system that every other is compared with; None for all pairs.
    baseline: str | None = None
    test: str = "t"
    draws: int = 10_000
    seed: int = 0
    #: The difference for which the report says how many photos it would take.
    detect: float = 0.05

    def __post_init__(self) -> None:
        if self.test not in TESTS:
            raise InputError(f"{quoted(self.test)} is not a test. Use t or randomization.")
        if not 1 <= self.draws <= MAX_DRAWS:
            raise InputError(
                f"The number of draws is {self.draws:,}. Give one from 1 to {MAX_DRAWS:,}."
            )
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 up.")
        if not MIN_DETECT <= self.detect <= 1:
            raise InputError(
                f"The difference to detect is {self.detect}. "
                f"Give a fraction from {MIN_DETECT} to 1."
            )


def add_comparison_arguments(parser: ArgumentParser) -> None:
    default = ComparisonOptions()
    group = parser.add_argument_group("comparing systems")
    group.add_argument(
        "--baseline",
        metavar="SYSTEM",
        help="compare each system with this one (default: all pairs)",
    )
    group.add_argument(
        "--test", choices=TESTS, default=default.test, help="the paired test (default: %(default)s)"
    )
    group.add_argument(
        "--draws",
        type=int,
        metavar="N",
        default=default.draws,
        help="randomization draws (default: %(default)s)",
    )
    group.add_argument(
        "--seed",
        type=int,
        metavar="N",
        default=default.seed,
        help="seed of the draws (default: %(default)s)",
    )
    group.add_argument(
        "--detect",
        type=float,
        metavar="SIZE",
        default=default.detect,
        help="say how many photos it takes to detect this difference (default: %(default)s)",
    )


def comparison_options(values: Mapping[str, Any]) -> ComparisonOptions:
    """From parsed flags, a form or a query.

    Keys that are absent or empty keep their defaults; others are ignored.
    """
    names = (field.name for field in fields(ComparisonOptions))
    return ComparisonOptions(
        **{name: values[name] for name in names if values.get(name) not in (None, "")}
    )
