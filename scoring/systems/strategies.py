"""The built-in recommenders and their parameters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from scoring.errors import InputError, quoted
from scoring.systems.images.choices import CLASSIFIER, ZERO_SHOT

MOST_FREQUENT = "most-frequent"
#: The four strategies of Sigurbjörnsson and van Zwol (2008).
FLICKR_STRATEGIES = ("vote", "sum", "vote+", "sum+")

#: The parameters that each recommender takes, at the values that the paper found best.
DEFAULTS: dict[str, dict[str, float]] = {
    "vote": {"m": 10},
    "sum": {"m": 10},
    "vote+": {"m": 25, "ks": 9, "kd": 11, "kr": 4, "log_base": 2},
    "sum+": {"m": 25, "ks": 0, "kd": 12, "kr": 3, "log_base": 2},
    MOST_FREQUENT: {},
    CLASSIFIER: {},
    ZERO_SHOT: {},
}
MEANINGS = {
    "m": "candidates per own tag",
    "ks": "stability: favours own tags whose log count is near it",
    "kd": "descriptiveness: favours candidates whose log count is near it",
    "kr": "rank: the smaller, the more the first candidates weigh",
    "log_base": "the base of those logarithms",
}
LARGEST = 1000
#: In one list, since a few characters of ranges can stand for thousands.
MOST_VALUES = 100_000
# A candidate is told from a non-candidate by its score above 0, so the factors must not be able to
# underflow.
SMALLEST = 0.001


@dataclass(frozen=True, init=False)
class Strategy:
    """A recommender with its parameters: `Strategy("vote+", m=30)`.

    Those not given are the paper's.

    Each own tag u of a photo proposes the m tags c with the highest P(c|u) = n(u,c) / n(u), at
    ranks r = 1..m. `vote` gives each proposal 1 and `sum` gives it P(c|u). `vote+` and `sum+`
    multiply that by

        kr / (kr + r - 1)  x  ks / (ks + |ks - log n(u)|)  x  kd / (kd + |kd - log n(c)|)

    where a parameter of 0 switches its factor off. `most-frequent` proposes the corpus's commonest
    tags. `image-classifier` and `zero-shot` look at the image alone.
    """

    name: str
    m: int = 0
    ks: float = 0
    kd: float = 0
    kr: float = 0
    log_base: float = 2

    def __init__(self, name: str, **parameters: float) -> None:
        takes = parameters_of(name)
        object.__setattr__(self, "name", name)
        for key, value in (takes | parameters).items():
            if key not in takes:
                raise InputError(
                    f"{name} has no parameter {key}. It takes {', '.join(takes) or 'none'}."
                )
            object.__setattr__(self, key, checked(key, value))

    @property
    def parameters(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in DEFAULTS[self.name]}

    @property
    def sums(self) -> bool:
        return self.name in ("sum", "sum+")


def parameters_of(name: str) -> dict[str, float]:
    if name not in DEFAULTS:
        raise InputError(
            f"{quoted(str(name))} is not a strategy. Use one of {', '.join(DEFAULTS)}."
        )
    return DEFAULTS[name]


def check_taken(names: Sequence[str], keys: Iterable[str]) -> None:
    for key in keys:
        if not any(key in parameters_of(name) for name in names):
            raise InputError(
                f"{quoted(key)} is not a parameter of {' or '.join(names)}. Leave it out."
            )


def with_parameters(names: Sequence[str], parameters: Mapping[str, float]) -> list[Strategy]:
    """The named strategies, each with those of `parameters` that it takes."""
    check_taken(names, parameters)
    strategies = []
    for name in dict.fromkeys(names):
        taken = {key: value for key, value in parameters.items() if key in parameters_of(name)}
        strategies.append(Strategy(name, **taken))
    return strategies


def checked(key: str, value: object) -> float:
    """A parameter's value, as an int where it is whole."""
    number = float(value) if isinstance(value, Real) else float("nan")
    if key == "m":
        fits, wanted = number >= 1 and number.is_integer(), f"a whole number from 1 to {LARGEST}"
    elif key == "log_base":
        fits, wanted = number >= 1.1, f"a number from 1.1 to {LARGEST}"
    else:
        fits = number == 0 or number >= SMALLEST
        wanted = f"a number from {SMALLEST} to {LARGEST}, or 0 for off"
    if not fits or number > LARGEST:
        raise InputError(f"{key} is {quoted(str(value).removesuffix('.0'))}. Use {wanted}.")
    return int(number) if number.is_integer() else number


def parse_values(key: str, text: str) -> list[float]:
    """The values of a parameter in `5,10,25`, where `1-4` stands for 1, 2, 3 and 4."""
    values: list[float] = []
    for part in filter(None, re.split(r"[,;\s]+", text)):
        if (span := re.fullmatch(r"(\d{1,3})[-–](\d{1,4})", part)) and int(span[1]) <= int(span[2]):
            values += [checked(key, value) for value in range(int(span[1]), int(span[2]) + 1)]
        elif re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", part):
            values.append(checked(key, float(part)))
        else:
            raise InputError(
                f"{quoted(part)} is not a value of {key}. "
                "Give numbers like 5,10,25 or a range like 1-8."
            )
        if len(values) > MOST_VALUES:
            raise InputError(f"There are more than {MOST_VALUES:,} values of {key}. Give fewer.")
    return values


def described_defaults(key: str) -> str:
    """`9 for vote+, 0 for sum+`."""
    names: dict[float, list[str]] = {}
    for name, parameters in DEFAULTS.items():
        if key in parameters:
            names.setdefault(parameters[key], []).append(name)
    return ", ".join(f"{value} for {' and '.join(each)}" for value, each in names.items())
