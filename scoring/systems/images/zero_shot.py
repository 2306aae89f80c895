"""Comparing images with tags through a model that embeds both, such as SigLIP or CLIP."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from scoring.systems.images.cache import Vectors
from scoring.systems.images.features import Extractor, Features
from scoring.systems.images.ranking import BLOCK, best_tags

if TYPE_CHECKING:
    from scoring.systems.images.locating import Model

#: The best of five on Corel-5k's training photos. "a photo of" suits only nouns.
PROMPT = "a photo tagged {}."


def prompt(tag: str) -> str:
    """These models were trained on ordinary text in lower case."""
    return PROMPT.format(tag.removeprefix("#").replace("_", " ").lower())


def rank_vocabulary(
    images: Features, tags: Sequence[str], model: "Model", extractor: Extractor, depth: int
) -> list[list[str]]:
    """For each row of the images."""
    texts, vocabulary = _embedded(tags, model, extractor), np.array(tags, object)
    rankings: list[list[str]] = []
    for start in range(0, len(images.vectors), BLOCK):
        extractor.progress("Ranking tags", start, len(images.vectors))
        rankings += best_tags(images.vectors[start : start + BLOCK] @ texts.T, vocabulary, depth)
    return rankings


def similarities(
    images: Features, tags: Mapping[str, Sequence[str]], model: "Model", extractor: Extractor
) -> dict[str, dict[str, float]]:
    """The cosine between each photo's image and each of its `tags`, by photo id."""
    vocabulary = sorted({tag for photo in images.rows for tag in tags[photo]})
    texts = _embedded(vocabulary, model, extractor)
    codes = {tag: code for code, tag in enumerate(vocabulary)}
    scores = {}
    for photo, row in images.rows.items():
        cosines = texts[[codes[tag] for tag in tags[photo]]] @ images.vectors[row]
        scores[photo] = dict(zip(tags[photo], cosines.astype(float).round(6).tolist(), strict=True))
    return scores


def _embedded(tags: Sequence[str], model: "Model", extractor: Extractor) -> Vectors:
    return extractor.texts(list(map(prompt, tags)), model)
