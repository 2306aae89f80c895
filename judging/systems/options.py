"""The options of making baseline runs and of tuning them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from judging.people.names import MAX_NAME, valid_name
from scoring.core.measures import measure_names, parse_measures
from scoring.read.given.options import ReadOptions
from scoring.support.options import Options, option
from scoring.systems.images.choices import (
    AUTO,
    CLASSIFIER,
    DEFAULT_MODEL,
    IMAGE_STRATEGIES,
    MOST_MODELS,
    ZERO_SHOT,
    check_models,
)
from scoring.systems.sampling import check_share
from scoring.systems.strategies import (
    DEFAULTS,
    FLICKR_STRATEGIES,
    LARGEST,
    MEANINGS,
    described_defaults,
    parse_values,
    with_parameters,
)
from scoring.systems.tuning import GRID, OBJECTIVE, settings_of

CORPUS_HELP = (
    "Tagged photos to count: a photos table, HARRISON’s lists, YFCC100M rows or Flickr responses. "
    "The study’s photos are left out of it. Without a corpus, each photo is served by the study’s "
    "other photos."
)
VOCABULARY_HELP = "The tags to rank, one on each line. By default, the training photos’ tags."
PURPOSES = {
    "vote": "each of the photo’s tags votes for the tags it most often occurs with",
    "sum": "the same, weighted by how often",
    "vote+": "vote, favouring stable and descriptive tags",
    "sum+": "sum, favouring stable and descriptive tags",
    "most-frequent": "the corpus’s commonest tags, whatever the photo",
    CLASSIFIER: "learns the training photos’ tags from their images, as in HARRISON’s paper",
    ZERO_SHOT: "ranks tags by how well they describe the image, with no training",
}


def _strategies(names: Sequence[str]) -> Any:
    return option(
        FLICKR_STRATEGIES,
        "Each gives one system.",
        flags=("--strategy",),
        choices={name: f"{name}: {PURPOSES[name]}" for name in names},
        filled=True,
    )


def _prefix(default: str) -> Any:
    return option(
        default,
        "So that new runs stand beside earlier ones: large- gives the system large-vote.",
        label="Start of the systems’ names",
        longest=MAX_NAME,
    )


def _device() -> Any:
    text = "Where the model runs, such as cpu, cuda or cuda:1. auto takes a GPU if torch has one."
    return option(AUTO, text, metavar="NAME", filled=True, longest=20)


def _parameter(key: str) -> Any:
    text = f"{MEANINGS[key].capitalize()}. By default {described_defaults(key)}."
    return option(None, text, label=key.replace("_", " "), least=0, most=LARGEST)


def _values(key: str) -> Any:
    text = f"{MEANINGS[key].capitalize()}. By default {', '.join(map(str, GRID[key]))}."
    return option(
        None,
        text,
        label=f"Values of {key.replace('_', ' ')}",
        metavar="LIST",
        split=partial(parse_values, key),
        least=0,
        most=LARGEST,
    )


@dataclass(frozen=True, kw_only=True)
class BaselineOptions(ReadOptions):
    strategies: Sequence[str] = _strategies(list(DEFAULTS))
    once_per_owner: bool = option(
        False,
        "Count each tag and pair of tags once per owner, "
        "so that one person who gave a thousand photos the same tags does not outvote the rest.",
    )
    prefix: str = _prefix("")
    replace: bool = option(False, "Replace other runs of the same names.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.strategies:
            valid_name(self.prefix + name, "system’s name")

    @property
    def parameters(self) -> dict[str, Any]:
        """Those that were given."""
        return {key: value for key in MEANINGS if (value := getattr(self, key)) is not None}


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(BaselineOptions):
    m: int | None = _parameter("m")
    ks: float | None = _parameter("ks")
    kd: float | None = _parameter("kd")
    kr: float | None = _parameter("kr")
    log_base: float | None = _parameter("log_base")
    models: Sequence[str] = option(
        (),
        f"For {CLASSIFIER} and {ZERO_SHOT}: a model’s name on the Hugging Face hub, or its folder. "
        f"By default {DEFAULT_MODEL}. {CLASSIFIER} joins the features of several.",
        flags=("--model",),
        metavar="NAME_OR_FOLDER",
        longest=MOST_MODELS,
    )
    device: str = _device()

    def __post_init__(self) -> None:
        super().__post_init__()
        with_parameters(self.strategies, self.parameters)
        check_models(self.strategies, self.models)

    @property
    def uses_images(self) -> bool:
        return any(name in IMAGE_STRATEGIES for name in self.strategies)


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    model: str = option(
        DEFAULT_MODEL,
        "A SigLIP or CLIP model’s name on the Hugging Face hub, or its folder.",
        metavar="NAME_OR_FOLDER",
        filled=True,
    )
    device: str = _device()

    @property
    def models(self) -> Sequence[str]:
        return [self.model]


@dataclass(frozen=True, kw_only=True)
class TuneOptions(BaselineOptions):
    strategies: Sequence[str] = _strategies(FLICKR_STRATEGIES)
    prefix: str = _prefix("tuned-")
    measures: Sequence[str] = option(
        OBJECTIVE,
        "What to maximise. Of several, the mean counts. Ties go to the smaller parameters.",
        flags=("--measure",),
        metavar="MEASURE",
        split=measure_names,
        filled=True,
        longest=100,
    )
    store: bool = option(
        False,
        "Store the best settings’ runs, for all photos. "
        "Their new tags then need pooling and judging.",
        label="Store the tuned runs",
    )
    all_settings: bool = option(False, "List every setting that was tried.")
    ignore_judgments: bool = option(False, "Score against hidden tags, even if there are grades.")
    hide: float = option(
        0.5,
        "Without grades, this share of each photo’s own tags is hidden, to be found again.",
        label="Own tags to hide",
        share=True,
        least=0,
        most=1,
    )
    seed: int = option(0, "Without grades, this decides which tags are hidden.")
    m: Sequence[int] | None = _values("m")
    ks: Sequence[float] | None = _values("ks")
    kd: Sequence[float] | None = _values("kd")
    kr: Sequence[float] | None = _values("kr")
    log_base: Sequence[float] | None = _values("log_base")

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_measures(self.measures)
        check_share(self.hide)
        settings_of(self.strategies, self.parameters)
