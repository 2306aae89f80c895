"""The photos to recommend for and the corpus that serves them, from whatever a caller has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from scoring.core.records import PhotoRecord, Reading
from scoring.core.tags import normalizer
from scoring.errors import InputError, counted, quoted, some
from scoring.read.photos.given import Photos, records
from scoring.support.progress import Progress
from scoring.systems.corpus import Corpus, Ints

#: Flickr allows 75. The work for one photo grows with the square of its tags.
MOST_TAGS = 1000


@dataclass
class Inputs:
    """The photos' distinct own tags, and a corpus that holds either all of those photos or none."""

    ids: list[str]
    tags: list[tuple[str, ...]]
    corpus: Corpus
    corpus_phrase: str
    includes_photos: bool
    notes: list[str]
    warnings: list[str]

    def rows(self, positions: Sequence[int]) -> Ints | None:
        """Where those photos stand in the corpus, if they do."""
        return np.array(positions, np.int64) if self.includes_photos else None


def check_photos(photos: Sequence[PhotoRecord]) -> None:
    if not photos:
        raise InputError("There are no photos to recommend tags for. Import some first.")
    [(commonest, times)] = Counter(photo.id for photo in photos).most_common(1)
    if times > 1:
        raise InputError(f"Photo {quoted(commonest)} is given twice. Give each photo once.")


def read_inputs(
    photos: Sequence[PhotoRecord],
    corpus: Photos | None,
    *,
    corpus_name: str | None,
    once_per_owner: bool,
    normalize: str | None,
    progress: Progress,
) -> Inputs:
    """Only the photos' ids, owners and own tags are read. No gold tag reaches a recommender."""
    check_photos(photos)
    form = normalizer(normalize)
    own: dict[str, tuple[str, ...]] = {}
    for photo in photos:
        own[photo.id] = tuple(dict.fromkeys(map(form, photo.tags or ())))
        if len(own[photo.id]) > MOST_TAGS:
            raise InputError(
                f"Photo {quoted(photo.id)} has {len(own[photo.id]):,} tags, "
                f"and the recommenders take at most {MOST_TAGS:,}. Check how its tags were split."
            )

    left_out, reading = 0, Reading[PhotoRecord]()

    def others(source: Photos) -> Iterator[tuple[str, str | None, Sequence[str]]]:
        nonlocal left_out
        for photo in records(source, reading):
            if photo.id in own:
                left_out += 1
            else:
                # HARRISON's lists have only gold tags, which are what its users wrote.
                tags = photo.gold_tags if photo.tags is None else photo.tags
                yield photo.id, photo.owner, tags or ()

    own_rows = ((photo.id, photo.owner, own[photo.id]) for photo in photos)
    counts = Corpus(
        own_rows if corpus is None else others(corpus),
        normalize=str if corpus is None else form,
        once_per_owner=once_per_owner,
        progress=progress,
    )
    name = corpus_name or (
        Path(corpus).absolute().name if isinstance(corpus, str | PathLike) else "a given corpus"
    )
    size = counted(counts.tagged, "tagged photo")
    phrase = f"the study's other photos ({size} in all)" if corpus is None else f"{name} ({size})"
    inputs = Inputs(
        list(own),
        list(own.values()),
        counts,
        phrase,
        corpus is None,
        reading.notes,
        reading.warnings,
    )

    if not counts.tagged:
        if corpus is None:
            raise InputError(_NO_OWN_TAGS)
        problem = "the corpus holds no tagged photo. Give one with tags."
        if left_out:
            problem = (
                "the corpus holds no tagged photo beside the study's own. "
                "Leave the corpus out, and each photo is served by the others."
            )
        raise InputError(problem, file=name)
    inputs.notes.append(
        f"Corpus: {phrase}, with {counted(len(counts.vocabulary), 'distinct tag')}."
    )
    if corpus is not None:
        inputs.notes.append(
            f"{counted(left_out, 'photo')} of the study left out of the corpus, by id."
        )
    if counts.repeats:
        repeats = counted(counts.repeats, "corpus entry repeats", "corpus entries repeat")
        inputs.warnings.append(f"{repeats} an earlier photo id. Only the first counts.")
    if counts.ownerless:
        ownerless = counted(counts.ownerless, "corpus photo names", "corpus photos name")
        inputs.warnings.append(
            f"{ownerless} no owner. Each such photo counts as an owner of its own."
        )
    return inputs


def check_overlap(inputs: Inputs) -> None:
    """Refuse inputs for which co-occurrence can give nothing at all."""
    own = {tag for tags in inputs.tags for tag in tags}
    if not own:
        raise InputError(_NO_OWN_TAGS)
    if own.isdisjoint(inputs.corpus.codes):
        raise InputError(
            f"The photos and the corpus share no tag: tags look like {some(sorted(own))} in one "
            f"and {some(inputs.corpus.vocabulary)} in the other. Use another corpus, or normalise "
            "tags."
        )


_NO_OWN_TAGS = (
    "No photo has tags of its own to start from, and recommenders never see gold tags. Import "
    "photos with a tags column, or draw them with `tagpool sample --hold-out 0.5`, which hides "
    "only part of each photo's tags."
)
