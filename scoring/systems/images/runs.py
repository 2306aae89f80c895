"""Runs from the image alone: which photos teach, which tags are ranked, and how a run was made."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scoring.core.recommendations import Recommendations, ranks_the_answers
from scoring.core.records import PhotoRecord
from scoring.core.tags import normalizer
from scoring.errors import InputError, counted, quoted, some
from scoring.read.given.lists import Vocabulary
from scoring.systems.images import head, zero_shot
from scoring.systems.images.choices import CLASSIFIER, DEFAULT_MODEL, ZERO_SHOT
from scoring.systems.images.features import Extractor, Features

if TYPE_CHECKING:
    from scoring.systems.images.locating import Model


@dataclass(frozen=True)
class _Training:
    #: By photo id, for each photo that may be learnt from.
    tags: dict[str, list[str]]
    #: `gold tags` or `own tags`.
    kind: str
    is_split: bool
    #: The photos that have only own tags, where gold tags are learnt.
    passed_over: int

    @property
    def source(self) -> dict[str, str]:
        """For a provenance."""
        return {"learnt_from": "train" if self.is_split else f"all {self.kind}"}

    def phrase(self, photos: int) -> str:
        noun = "training photo" if self.is_split else "photo"
        return f"the {self.kind} of {counted(photos, noun)}"

    @property
    def tagged(self) -> list[str]:
        return [photo for photo, tags in self.tags.items() if tags]


def image_runs(
    photos: Sequence[PhotoRecord],
    strategies: Collection[str],
    extractor: Extractor,
    *,
    models: Sequence[str] = (),
    vocabulary: Vocabulary | None = None,
    depth: int,
    normalize: str | None = None,
) -> Recommendations:
    """A photo without a usable image gets no tags.

    All that can be refused without running a model is refused first.
    """
    form = normalizer(normalize)
    given = _given_tags(vocabulary, form) if vocabulary else None
    training = _training(photos, form, given)
    if CLASSIFIER in strategies:
        _require_teachers(training, training.tagged, vocabulary)
    if ZERO_SHOT in strategies and not given and not training.tagged:
        raise InputError(
            f"{ZERO_SHOT} has no tags to rank, since no training photo has any. "
            "Give a vocabulary: a file with one tag on each line."
        )
    digests = extractor.digests(photos)
    found = [
        extractor.model(name, needs_text=ZERO_SHOT in strategies)
        for name in dict.fromkeys(models or [DEFAULT_MODEL])
    ]
    features = extractor.images(digests, found)

    result = Recommendations()
    rankings = {}
    if ZERO_SHOT in strategies:
        tags = given or sorted({tag for tags in training.tags.values() for tag in tags})
        source = vocabulary.name if vocabulary else training.phrase(len(training.tagged))
        rankings[ZERO_SHOT] = zero_shot.rank_vocabulary(features, tags, found[0], extractor, depth)
        corpus = f"{counted(len(tags), 'tag')} from {source}"
        result.notes.append(f"{ZERO_SHOT} ranked {corpus}: {some(tags)}.")
        made = _provenance(ZERO_SHOT, found, corpus, {})
        result.provenance[ZERO_SHOT] = made | {"prompt": zero_shot.PROMPT.format("TAG")}
        result.provenance[ZERO_SHOT] |= {} if vocabulary else training.source
        if ranks_the_answers(result.provenance[ZERO_SHOT]):
            result.warnings.append(
                f"With no split, {ZERO_SHOT} ranked the very tags that exact match looks for, "
                "which flatters it. Give a vocabulary, or split the photos."
            )
    extractor.release()
    if CLASSIFIER in strategies:
        teachers = [photo for photo in training.tagged if photo in features.rows]
        _require_teachers(training, teachers, vocabulary)
        ranked = _classified(features, training, depth, extractor, result)
        rankings[CLASSIFIER] = ranked.tags
        corpus = training.phrase(len(teachers))
        corpus += f", as far as they are in {vocabulary.name}" if vocabulary else ""
        result.notes.append(f"{CLASSIFIER} learnt from {corpus}.")
        parameters: dict[str, float] = {"folds": ranked.folds, "landmarks": ranked.landmarks}
        parameters |= {"penalty": ranked.penalty} if ranked.penalty else {}
        made = _provenance(CLASSIFIER, found, corpus, parameters)
        result.provenance[CLASSIFIER] = made | training.source
        if training.passed_over:
            result.warnings.append(
                f"{CLASSIFIER} learnt nothing from {counted(training.passed_over, 'photo')} with "
                "own tags alone, since other photos have gold tags."
            )

    for name, by_row in rankings.items():
        run = result.runs[name] = {photo.id: [] for photo in photos}
        run.update((photo, list(by_row[row])) for photo, row in features.rows.items())
    result.notes[:0], result.warnings[:0] = extractor.notes, extractor.warnings()
    result.problems.extend(extractor.listed_problems())
    return result


def _given_tags(vocabulary: Vocabulary, form: Callable[[str], str]) -> list[str]:
    vocabulary.used = True
    tags = sorted(set(filter(None, map(form, vocabulary.by_key.values()))))
    if len(tags) < 2:
        held = f"only the tag {quoted(tags[0])}" if tags else "no tag"
        raise vocabulary.error(f"it holds {held}. Write one tag a line, and at least two.")
    return tags


def _training(
    photos: Sequence[PhotoRecord], form: Callable[[str], str], allowed: Sequence[str] | None
) -> _Training:
    """The train split, or all photos if none has a split. No other photo's tags are looked at."""
    is_split = any(photo.split for photo in photos)
    chosen = [photo for photo in photos if photo.split == "train" or not is_split]
    has_gold = any(photo.gold_tags for photo in chosen)
    wanted = set(allowed or ())
    tags = {}
    for photo in chosen:
        forms = dict.fromkeys(map(form, (photo.gold_tags if has_gold else photo.tags) or ()))
        tags[photo.id] = [tag for tag in forms if tag and (not wanted or tag in wanted)]
    passed_over = sum(has_gold and bool(photo.tags) and not photo.gold_tags for photo in chosen)
    return _Training(tags, "gold tags" if has_gold else "own tags", is_split, passed_over)


def _require_teachers(
    training: _Training, teachers: Sequence[str], vocabulary: Vocabulary | None
) -> None:
    if not training.tags:
        raise InputError(
            f"{CLASSIFIER} learns from the train split, and no photo is in it. "
            "Split the photos with `tagpool sample --uniform`."
        )
    if len(teachers) < 2:
        photos = "training photos" if training.is_split else "photos"
        tags = f"tags from {vocabulary.name}" if vocabulary else "tags"
        raise InputError(
            f"{CLASSIFIER} needs at least 2 {photos} with an image and {tags}, and found "
            f"{len(teachers)}. Add some, or use {ZERO_SHOT}, which needs no training."
        )


def _classified(
    features: Features,
    training: _Training,
    depth: int,
    extractor: Extractor,
    result: Recommendations,
) -> head.Ranked:
    """Photos with the same image are one example, so none is tagged by a head that saw its twin."""
    by_row: dict[int, list[str]] = {}
    for photo, tags in training.tags.items():
        if photo in features.rows:
            by_row.setdefault(features.rows[photo], []).extend(tags)
    ranked = head.rank_tags(features.vectors, by_row, depth, extractor.progress)
    others = (photo for photo in features.rows if photo not in training.tags)
    if twins := sorted(photo for photo in others if features.rows[photo] in by_row):
        result.warnings.append(
            f"{counted(len(twins), 'photo')} outside the train split ({some(twins)}) "
            "had the very image of a training photo, and got tags from a head that did not see it."
        )
    if bare := sorted(photo for photo, row in features.rows.items() if not ranked.tags[row]):
        result.warnings.append(
            f"{CLASSIFIER} gave no tags to {counted(len(bare), 'photo')} ({some(bare)}), "
            "since no other image had tags to learn from."
        )
    if len({tag for tags in by_row.values() for tag in tags}) > head.MOST_TAGS:
        result.notes.append(f"Each head ranked only its {head.MOST_TAGS:,} most frequent tags.")
    return ranked


def _provenance(
    strategy: str, models: Sequence["Model"], corpus: str, parameters: dict[str, float]
) -> dict[str, Any]:
    """It has every key that other baselines have, since readers of publications require them."""
    return {
        "strategy": strategy,
        "parameters": parameters,
        "corpus": corpus,
        "once_per_owner": False,
        "model": " and ".join(map(str, models)),
    }
