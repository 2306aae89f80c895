"""Scoring from Python."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from scoring.core.hits import find_hits
from scoring.core.matching import match_run
from scoring.core.matrix import cut_to_need, distinct
from scoring.core.measures import FLICKR, HARRISON, Measure, parse_measures
from scoring.core.pairing import limit_gold, overlap_warning, with_gold_ids, without_photos
from scoring.core.runs import Gold, Run
from scoring.core.taglists import Floats, TagLists
from scoring.core.vectors import as_mapping, holds_vectors
from scoring.errors import InputError, quoted

Matrix: TypeAlias = np.ndarray[Any, Any] | Sequence[Sequence[float]]


class InputWarning(UserWarning):
    """Something about the input that can make its scores misleading."""


class Scores(dict[str, float]):
    """The mean of each measure over the gold's photos, by the measure's name."""

    #: The gold's photo ids, and each measure's values in that order.
    photos: list[str]
    per_photo: dict[str, Floats]
    warnings: list[str]


def evaluate(
    *,
    gold: Mapping[str, Collection[str]] | Mapping[str, Mapping[str, float]] | Matrix,
    run: Mapping[str, Sequence[str]] | Mapping[str, Mapping[str, float]] | Matrix,
    measures: str | Iterable[str] = FLICKR + HARRISON,
    normalize: str | None = None,
    photos: Iterable[str] | None = None,
    vocabulary: Iterable[str] | None = None,
) -> Scores:
    """Score `run` on every photo of `gold`.

    `gold` gives each photo's good tags, or labels by tag, where 1 and up is good. `run` gives each
    photo's tags best first, or scores by tag, where ties keep their order. A photo that the run
    lacks scores 0. Tags match exactly, unless `normalize` is "hashtag" or "flickr". Each of the
    result's `warnings` is also issued as an `InputWarning`.

    Either may also be a matrix of flags or scores, with a row for each of `photos` and a column
    for each tag of `vocabulary`. The photos default to those of the other, and both to numbers.
    Given `photos`, only those are scored.
    """
    chosen = parse_measures([measures] if isinstance(measures, str) else measures)
    if isinstance(gold, Run) and isinstance(run, Gold):
        raise InputError("gold is a run and run is a gold standard. Swap them.")
    ids = None if photos is None else distinct(photos, "photos")
    whole, ranked = _pair(gold, run, ids, vocabulary, chosen, normalize)
    wanted = limit_gold(whole, ids, "photos") if ids else whole
    paired = with_gold_ids(ranked, whole)
    part = without_photos(paired, set(whole).difference(wanted)) if ids else paired
    hits, found = match_run(wanted, part, chosen, normalize, limit="photos=")
    found += paired.notes[len(ranked.notes) :] + overlap_warning(wanted, paired, normalize)
    per_photo = {measure.name: measure.per_photo(hits) for measure in chosen}
    scores = Scores({name: float(values.mean()) for name, values in per_photo.items()})
    scores.photos, scores.per_photo = list(wanted), per_photo
    scores.warnings = [*wanted.file_warnings, *paired.file_warnings, *found]
    for warning in scores.warnings:
        warnings.warn(warning, InputWarning, stacklevel=2)
    return scores


def compute_metrics(
    preds: Sequence[str], gold: Collection[str], k_prec: int = 1, k_rec: int = 5, k_acc: int = 5
) -> dict[str, float]:
    """Score one photo as HARRISON does, with hits(k) the number of distinct top-k tags of `preds`
    that are in `gold`.

    precision@k = hits(k) / distinct tags in the top k
    recall@k = hits(k) / gold tags
    accuracy@k = hits(k) > 0

    Each is 0 where it would divide by 0.
    """
    cutoffs = {"precision": k_prec, "recall": k_rec, "accuracy": k_acc}
    for kind, k in cutoffs.items():
        if not isinstance(k, Integral) or not 1 <= int(k) < 10**18:
            raise InputError(f"The k for {kind} is {k!r}. Give a whole number from 1.")
    if holds_vectors([preds]) or holds_vectors([gold]):
        raise InputError("A flag or a score is not a tag. Give lists of tags, or use evaluate.")
    hits = find_hits(_lists([_tags(preds, "run", "preds")]), _lists([_tags(gold, "gold", "gold")]))
    measures = (Measure(kind, int(k)) for kind, k in cutoffs.items())
    return {measure.name: float(measure.per_photo(hits)[0]) for measure in measures}


def _pair(
    gold: Any,
    run: Any,
    photos: list[str] | None,
    vocabulary: Iterable[str] | None,
    measures: Sequence[Measure],
    normalize: str | None,
) -> tuple[Gold, Run]:
    tags = None if vocabulary is None else distinct(vocabulary, "vocabulary")
    keyed = next((list(each) for each in (gold, run) if isinstance(each, Mapping)), None)
    ids, given = photos or keyed, (gold, run)
    gold = as_mapping(gold, "gold", ids, tags)
    columns = tags
    if tags is None and isinstance(gold, Gold) and gold is not given[0]:
        # A gold matrix tells how many classes there are.
        sample = next(iter(given[0].values())) if isinstance(given[0], Mapping) else given[0]
        columns = list(map(str, range(np.shape(sample)[-1])))
    run = as_mapping(run, "run", ids, columns)
    wanted = gold if isinstance(gold, Gold) else _gold(gold)
    ranked = run if isinstance(run, Run) else Run(*_coded(run, "run"), name="The run")
    numbered = [all(map(str.isdecimal, each.lists.vocabulary)) for each in (wanted, ranked)]
    from_vectors = isinstance(gold, Gold) and gold is not given[0], ranked is run is not given[1]
    if tags is None and any(from_vectors) and not all(numbered):
        raise InputError(
            "A flag or a score is not a tag, and the columns have no names. "
            "Give vocabulary=, or use run_from_matrix."
        )
    if from_vectors[1]:
        cut_to_need(ranked, wanted, measures, normalize)
    return wanted, ranked


def _gold(given: Any) -> Gold:
    """Where some photo has labels by tag, a tag in a plain list has the label 1."""
    photos, good = _coded(given, "gold")
    entries = [tags for _, tags in given.items()]
    if not any(map(_has_values, entries)):
        return Gold(photos, good, name="gold")
    rows = [
        dict(tags) if _has_values(tags) else dict.fromkeys(good[row], 1)
        for row, tags in enumerate(entries)
    ]
    labels = np.array([float(label) for row in rows for label in row.values()])
    return Gold.with_labels(photos, _lists(list(map(list, rows))), labels, name="gold")


def _has_values(tags: Any) -> bool:
    return type(tags) is not list and (isinstance(tags, Mapping) or _is_series_of_scores(tags))


def _coded(given: Any, role: str) -> tuple[list[str], TagLists]:
    if not hasattr(given, "items"):
        raise InputError(
            f"{role} is of type {type(given).__name__}. "
            f"Give a dict from photo id to tags, a matrix, or what read_{role} returns."
        )
    photos, lists = [], []
    for photo, tags in given.items():
        photos.append(str(photo))
        lists.append(tags if type(tags) is list else _tags(tags, role, f"{role}[{photo!r}]"))
    if not photos:
        raise InputError(f"{role} has no photos. Give at least one.")
    if len(set(photos)) < len(photos):
        raise InputError(f"{role} has a photo id twice. Give each photo once.")
    return photos, _lists(lists)


def _tags(given: Any, role: str, where: str) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(
            f"{where} is {quoted(str(given))}, not a list of tags. "
            "Give a list, such as ['sea', 'sun']."
        )
    if not _has_values(given):
        if role == "run" and isinstance(given, set | frozenset) and len(given) > 1:
            raise InputError(f"{where} is a set, which has no order. Give a list, best tag first.")
        return list(given)
    values = {}
    for tag, value in dict(given).items():
        values[tag] = float(value) if hasattr(value, "__float__") else float("nan")
        if values[tag] != values[tag]:
            raise InputError(
                f"{where}[{tag!r}] is {value!r}, not a number. Give it one, or leave the tag out."
            )
        if role == "gold" and not values[tag].is_integer():
            raise InputError(
                f"{where}[{tag!r}] is {value!r}, but a label is a whole number. "
                "Are gold and run swapped?"
            )
    if role == "gold":
        return [tag for tag, label in values.items() if label >= 1]
    return sorted(values, key=values.__getitem__, reverse=True)


def _is_series_of_scores(given: Any) -> bool:
    return hasattr(given, "items") and hasattr(given, "dtype") and given.dtype.kind == "f"


def _lists(lists: list[list[Any]]) -> TagLists:
    """Whole numbers, such as a classifier's classes, are tags like the same digits in a file."""
    try:
        coded = TagLists.of(lists)
    except TypeError:
        raise InputError(
            "A tag is itself a list or a dict. Give each photo a flat list of tags."
        ) from None
    if set(map(type, coded.vocabulary)) <= {str}:
        return coded
    tags: list[object] = list(coded.vocabulary)
    for tag in tags:
        if not isinstance(tag, str | Integral):
            raise InputError(
                f"{tag!r} is not a tag. Give tags as text, and scores as a dict from tag to score."
            )
    return coded.renamed(str)
