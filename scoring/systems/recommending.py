"""Runs of the built-in recommenders."""

from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from scoring.core.recommendations import Recommendations, joined
from scoring.errors import InputError, counted, some
from scoring.read.given.lists import Given, Vocabulary
from scoring.read.photos.given import Photos, records, with_images
from scoring.read.text.source import FilePath
from scoring.support.progress import Progress, silent
from scoring.systems.candidates import batches, most_frequent
from scoring.systems.images.choices import AUTO, IMAGE_STRATEGIES, check_models
from scoring.systems.inputs import Inputs, check_overlap, check_photos, read_inputs
from scoring.systems.strategies import FLICKR_STRATEGIES, LARGEST, MOST_FREQUENT, Strategy


def recommend(
    photos: Photos,
    strategies: Iterable[str | Strategy] = FLICKR_STRATEGIES,
    *,
    corpus: Photos | None = None,
    corpus_name: str | None = None,
    once_per_owner: bool = False,
    depth: int = 10,
    normalize: str | None = None,
    progress: Progress = silent,
    models: FilePath | Iterable[FilePath] = (),
    vocabulary: Given | None = None,
    device: str = AUTO,
    cache: FilePath | None = None,
) -> Recommendations:
    """The top `depth` tags for each photo, by each strategy.

    `photos` and `corpus` are each a path, a dict from photo id to tags, or `PhotoRecord`s. The
    corpus is read once, as a stream, and loses every photo whose id is among `photos`. Without one,
    each photo is served by the others.

    The last four are for `image-classifier` and `zero-shot`. `models` are names on the Hugging Face
    hub or folders, `vocabulary` is a file or a list of tags, and `cache` is the folder that keeps
    features, by default in the user's cache folder.
    """
    chosen = as_strategies(strategies)
    check_depth(depth)
    names = [strategy.name for strategy in chosen]
    models = [models] if isinstance(models, str | PathLike) else models
    model_names = [fspath(model) for model in models]
    check_models(names, model_names)
    check_corpus(names, corpus is not None)
    counting = [strategy for strategy in chosen if strategy.name not in IMAGE_STRATEGIES]
    uses_images = len(counting) < len(chosen)
    given, parts = list(with_images(photos) if uses_images else records(photos)), []
    check_photos(given)
    if counting:
        inputs = read_inputs(
            given,
            corpus,
            corpus_name=corpus_name,
            once_per_owner=once_per_owner,
            normalize=normalize,
            progress=progress,
        )
        parts.append(run_strategies(inputs, counting, depth, progress))
    if uses_images:
        # These load Pillow and scipy's linear algebra.
        from scoring.systems.images.features import Extractor
        from scoring.systems.images.runs import image_runs

        folder = Path(cache or user_cache_path("tagpool", appauthor=False) / "features")
        tags = None if vocabulary is None else Vocabulary(vocabulary, None, "a given vocabulary")
        parts.append(
            image_runs(
                given,
                names,
                Extractor(folder, device, progress),
                models=model_names,
                vocabulary=tags,
                depth=depth,
                normalize=normalize,
            )
        )
    return joined(parts, names)


def check_corpus(names: Sequence[str], has_corpus: bool) -> None:
    if has_corpus and set(names) <= set(IMAGE_STRATEGIES):
        raise InputError(
            f"A corpus is of no use to {' or '.join(names)}. Leave it out, or give a vocabulary."
        )


def as_strategies(strategies: Iterable[str | Strategy]) -> list[Strategy]:
    given = [strategies] if isinstance(strategies, str | Strategy) else strategies
    chosen = list(
        dict.fromkeys(each if isinstance(each, Strategy) else Strategy(each) for each in given)
    )
    if not chosen or len({strategy.name for strategy in chosen}) < len(chosen):
        raise InputError("Give at least one strategy, and each with one setting of its parameters.")
    return chosen


def check_depth(depth: int) -> None:
    if not 1 <= depth <= LARGEST:
        raise InputError(f"The depth is {depth}. Use a whole number from 1 to {LARGEST}.")


def run_strategies(
    inputs: Inputs, strategies: Sequence[Strategy], depth: int, progress: Progress
) -> Recommendations:
    total = len(inputs.ids)
    rankings: dict[str, list[list[str]]] = {}
    paired = [strategy for strategy in strategies if strategy.name != MOST_FREQUENT]
    if len(paired) < len(strategies):
        rankings[MOST_FREQUENT] = most_frequent(inputs.corpus, inputs.tags, depth)
    if paired:
        check_overlap(inputs)
        codes = np.full((len(paired), total, depth), -1, np.int32)
        done, m = 0, max(strategy.m for strategy in paired)
        rows = inputs.rows(range(total))
        for positions, candidates in batches(inputs.corpus, inputs.tags, rows, m, progress):
            for table, strategy in zip(codes, paired, strict=True):
                top = candidates.rank(strategy, depth)
                table[positions, : top.shape[1]] = top
            progress("Recommending", done := done + len(positions), total)
        words = np.array(inputs.corpus.vocabulary, object)
        for table, strategy in zip(codes, paired, strict=True):
            lists = rankings[strategy.name] = words[table].tolist()
            for short in np.flatnonzero(table[:, -1] < 0):
                del lists[short][np.count_nonzero(table[short] >= 0) :]

    runs = {
        strategy.name: dict(zip(inputs.ids, rankings[strategy.name], strict=True))
        for strategy in strategies
    }
    warnings = list(inputs.warnings)
    by_photo = zip(inputs.ids, *rankings.values(), strict=True)
    if empty := [photo for photo, *lists in by_photo if not all(lists)]:
        warnings.append(
            f"{counted(len(empty), 'photo gets', 'photos get')} no recommendation, "
            f"for want of an own tag that the corpus has beside other tags: {some(empty)}."
        )
    shared = {"corpus": inputs.corpus_phrase, "once_per_owner": inputs.corpus.owners is not None}
    provenance = {
        each.name: {"strategy": each.name, "parameters": each.parameters, **shared}
        for each in strategies
    }
    return Recommendations(runs, provenance, list(inputs.notes), warnings)
