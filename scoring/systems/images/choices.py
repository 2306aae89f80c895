"""The strategies that look at the image, and their models. Importing this loads nothing heavy."""

from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import NamedTuple

from scoring.errors import InputError, some

CLASSIFIER, ZERO_SHOT = "image-classifier", "zero-shot"
IMAGE_STRATEGIES = (CLASSIFIER, ZERO_SHOT)

#: The device that stands for a GPU if torch has one, and else the CPU.
AUTO = "auto"
MOST_MODELS = 4
_EXTRA = ("torch", "torchvision", "transformers", "timm")


class Listed(NamedTuple):
    megabytes: int
    reads_text: bool
    purpose: str


DEFAULT_MODEL = "google/siglip-base-patch16-224"
#: The models that any researcher may have a server download and run.
SHORT_LIST = {
    DEFAULT_MODEL: Listed(816, True, "more accurate, and the default"),
    "microsoft/resnet-50": Listed(103, False, "three times as fast"),
    "timm/vgg16.tv_in1k": Listed(553, False, "the network of HARRISON’s paper"),
}


def check_models(strategies: Collection[str], models: Sequence[str]) -> None:
    if models and set(strategies).isdisjoint(IMAGE_STRATEGIES):
        raise InputError(
            f"A model is for the strategies {CLASSIFIER} and {ZERO_SHOT}. "
            "Choose one of them, or give no model."
        )
    if ZERO_SHOT in strategies and len(set(models)) > 1:
        raise InputError(
            f"{ZERO_SHOT} takes one model, but was given {some(models)}. "
            f"Only {CLASSIFIER} joins several."
        )
    if any(not model.strip() for model in models):
        raise InputError("A model’s name is empty. Give its name on the hub, or its folder.")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def require_extra() -> None:
    if not has_extra():
        raise InputError(
            'Image models need the optional extra "models". Install it in a clone of Tagpool: '
            'pip install ".[models]"'
        )
