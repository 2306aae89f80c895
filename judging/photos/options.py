"""The options of importing photos, drawing a sample and fetching images."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.fetch.images import MAX_MEGABYTES, PER_SECOND, SECONDS
from scoring.read.given.options import ReadOptions
from scoring.support.options import Options, option
from scoring.systems.sampling import SIZE, TRAIN, check_design

MAX_SAMPLE = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class ImportOptions(ReadOptions):
    skip_broken: bool = option(False, "Go on without broken or missing images.")
    replace_images: bool = option(False, "Allow new images for judged photos.")


@dataclass(frozen=True, kw_only=True)
class SampleOptions(ImportOptions):
    size: int = option(
        SIZE,
        "For training and testing together.",
        label="Number of photos",
        flags=("-n", "--size"),
        filled=True,
        least=1,
        most=MAX_SAMPLE,
    )
    train: int | None = option(
        None,
        "How many are for training, and not for testing. "
        f"By default {TRAIN} in {SIZE}, as in the Flickr study.",
        label="Of those, for training",
        least=0,
        most=MAX_SAMPLE,
    )
    topics: Sequence[str] = option(
        (), "Draw only from these topics. By default from all.", flags=("--topic",), metavar="NAME"
    )
    hold_out: float = option(
        0,
        "The share of each photo’s tags that become gold tags, which neither assessors nor "
        "baselines see. The study then gives exact-match scores beside the human ones.",
        label="Tags to hold out",
        share=True,
        least=0,
        most=1,
    )
    uniform: bool = option(
        False,
        "Draw and split at random, with no regard to topic or tag class, as HARRISON’s paper does.",
    )
    seed: int = option(0, "The same photos and seed give the same sample.")
    remove_others: bool = option(
        False,
        "In a study, remove the photos that are not drawn, except any with grades.",
        label="Remove the other photos",
    )
    replace: bool = option(False, "In a study, allow the photos’ present splits to change.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_design(self.size, self.train, self.hold_out)


@dataclass(frozen=True, kw_only=True)
class FetchOptions(Options):
    max_mb: float = option(MAX_MEGABYTES, "The largest download, in MB.", least=0.001, most=1000)
    timeout: float = option(
        SECONDS,
        "The longest for one download.",
        metavar="SECONDS",
        least=0.001,
        most=3600,
    )
    per_second: float = option(
        PER_SECOND, "The most requests a second to one host.", least=0.01, most=1000
    )
    allow_private: bool = option(False, "Also use private and loopback addresses.")
