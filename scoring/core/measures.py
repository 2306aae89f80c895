"""The measures, and their names."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from scoring.core import formulas
from scoring.core.formulas import Bounds
from scoring.core.hits import Hits
from scoring.core.taglists import Floats
from scoring.errors import InputError, quoted

FLICKR = ("MRR", "S@1", "S@5", "P@5")
HARRISON = ("precision@1", "recall@5", "accuracy@5")

#: The cut-off of a measure that has none.
UNCUT = 1 << 62


class Reads(Enum):
    """What a measure looks at in the top k."""

    FIRST_HIT = auto()
    ANY_HIT = auto()
    HIT_COUNT = auto()
    HIT_RANKS = auto()
    LABEL_RANKS = auto()
    LABEL_COUNT = auto()


class Kind(NamedTuple):
    """A measure without its cut-off."""

    #: How it may be written: its name, with `@k`, without, or both.
    forms: str
    meaning: str
    formula: Callable[[Hits, int], Floats]
    reads: Reads
    #: The names that trec_eval and ir_measures have for it, in lower case.
    aliases: tuple[str, ...] = ()
    #: Only for a measure that depends on the whole gold set. Any other rises with each tag's label.
    bounds: Callable[[Hits, Hits, int], Bounds] | None = None
    #: Whether it needs to know more of a tag than whether it is gold.
    needs_labels: bool = False
    #: Whether it is one of HARRISON's, which tables show in percent as that paper does.
    percent: bool = False


_TABLE = (
    Kind(
        "MRR, MRR@k",
        "how early the first good tag comes: 1 in first place, 0.5 in second, and so on",
        formulas.reciprocal_rank,
        Reads.FIRST_HIT,
        aliases=("rr", "recip_rank"),
    ),
    Kind(
        "S@k",
        "the share of photos with a good tag in the top k",
        formulas.success,
        Reads.ANY_HIT,
        ("success",),
    ),
    Kind("P@k", "the share of the top k that is good", formulas.precision_of_k, Reads.HIT_COUNT),
    Kind(
        "precision@k",
        "the share of the distinct tags in the top k that is good",
        formulas.precision,
        Reads.HIT_COUNT,
        percent=True,
    ),
    Kind(
        "recall@k",
        "the share of the good tags that is in the top k",
        formulas.recall,
        Reads.HIT_COUNT,
        aliases=("r",),
        bounds=formulas.recall_bounds,
        percent=True,
    ),
    Kind(
        "accuracy@k",
        "the share of photos with a good tag in the top k",
        formulas.success,
        Reads.ANY_HIT,
        percent=True,
    ),
    Kind(
        "MAP, MAP@k",
        "the precision at each good tag, averaged over all good tags",
        formulas.average_precision,
        Reads.HIT_RANKS,
        aliases=("ap", "map_cut"),
        bounds=formulas.average_precision_bounds,
    ),
    Kind(
        "nDCG, nDCG@k",
        "how near the ranking comes to the best possible one, with very good tags worth more",
        formulas.ndcg,
        Reads.LABEL_RANKS,
        aliases=("ndcg_cut",),
        bounds=formulas.ndcg_bounds,
        needs_labels=True,
    ),
    Kind(
        "bpref",
        "how seldom a tag judged bad stands above a good one",
        formulas.bpref,
        Reads.HIT_RANKS,
        bounds=formulas.bpref_bounds,
        needs_labels=True,
    ),
    Kind(
        "F1@k",
        "the harmonic mean of precision and recall in the top k",
        formulas.f1,
        Reads.HIT_COUNT,
        bounds=formulas.f1_bounds,
    ),
    Kind(
        "Judged@k",
        "the share of the top k that is judged",
        formulas.judged,
        Reads.LABEL_COUNT,
        needs_labels=True,
    ),
)
KINDS = {re.split("[@,]", kind.forms)[0]: kind for kind in _TABLE}
_NAMES = {alias: name for name, kind in KINDS.items() for alias in (name.lower(), *kind.aliases)}


class Measure(NamedTuple):
    """`kind` is a key of `KINDS`, and `k` the cut-off."""

    kind: str
    k: int | None = None

    @property
    def name(self) -> str:
        return self.kind if self.k is None else f"{self.kind}@{self.k}"

    @property
    def depth(self) -> int:
        """The last rank that it looks at."""
        return self.k or UNCUT

    @property
    def reads(self) -> Reads:
        return KINDS[self.kind].reads

    @property
    def percent(self) -> bool:
        return KINDS[self.kind].percent

    @property
    def needs_labels(self) -> bool:
        """Whether it reads `Hits.labels`."""
        return KINDS[self.kind].needs_labels

    @property
    def recall_based(self) -> bool:
        """Whether it depends on good tags that the ranking lacks."""
        return KINDS[self.kind].bounds is not None

    @property
    def binary(self) -> bool:
        """Whether it is 0 or 1 on every photo."""
        return self.reads is Reads.ANY_HIT or (self.k == 1 and not self.recall_based)

    @property
    def rates_systems(self) -> bool:
        """Whether a higher value means a better system."""
        return self.reads is not Reads.LABEL_COUNT

    def per_photo(self, hits: Hits) -> Floats:
        return KINDS[self.kind].formula(hits, self.depth)

    def bounds(self, worst: Hits, best: Hits) -> Bounds:
        """Per photo, values that no grades to come can get below or above. See `formulas`."""
        if own := KINDS[self.kind].bounds:
            return own(worst, best, self.depth)
        return self.per_photo(worst), self.per_photo(best)


def measure_forms(*, percent: bool = True) -> str:
    """`MRR, MRR@k, … or Judged@k`, for help and errors; with HARRISON's, or without."""
    forms = ", ".join(kind.forms for kind in _TABLE if percent or not kind.percent)
    return " or ".join(forms.rsplit(", ", 1))


def parse_measure(name: str) -> Measure:
    """The measure called `name`, in any case: `MRR`, `P@5`, `recall@10`."""
    match = re.fullmatch(r"([a-z_0-9]+?)(?:[@_.]([0-9]{1,18}))?", str(name).strip().lower())
    if match and (kind := _NAMES.get(match[1])):
        k = int(match[2]) if match[2] else None
        form = kind if k is None else f"{kind}@k"
        if k != 0 and form in KINDS[kind].forms.split(", "):
            return Measure(kind, k)
    raise InputError(
        f"{quoted(str(name))} is not a measure. Use {measure_forms()}, "
        "where k is a whole number from 1."
    )


def measure_names(text: str) -> list[str]:
    """The names in a text that parts them by commas or spaces."""
    return text.replace(",", " ").split()


def parse_measures(names: Iterable[str]) -> list[Measure]:
    """Each measure once, in the order given.

    One name may hold several, separated by commas or spaces.
    """
    measures = [parse_measure(part) for name in names for part in measure_names(str(name)) or [""]]
    if not measures:
        raise InputError("No measure was given. Name at least one, such as MRR or P@5.")
    return list(dict.fromkeys(measures))
