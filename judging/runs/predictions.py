"""Adding, replacing and removing a model's predictions."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from django.utils import timezone

from judging.db.bulk import as_json, insert
from judging.db.changes import Planned, later, refresh_whole, revising, step, steps
from judging.jobs.summary import PREVIEW_PHOTOS, PREVIEW_TAGS, Summary
from judging.models import Member, Prediction, Predictor, Study
from judging.people.access import NotAllowed
from judging.people.names import valid_name
from judging.queue.reuse import study_data
from judging.queue.workload import BATCH
from judging.studies.photo_ids import StudyPhotos
from scoring.core.study import StudyData
from scoring.core.tags import normalizer
from scoring.errors import InputError, counted, quoted
from scoring.read.predictions import MAX_MODELS, Predictions
from scoring.support.progress import Progress, silent

#: By photo id and tag.
Scores = dict[str, dict[str, float]]


def import_predictions(
    *,
    study: Study,
    predictions: Sequence[Predictions],
    source: str,
    member: Member | None = None,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Store the scores of the tags that some run proposes. They replace the same model's."""
    refresh_whole(study)
    photos, data = StudyPhotos(study, "predictions"), study_data(study)
    if not data.runs:
        raise InputError("The study has no runs yet. Import them first, then the predictions.")
    summary = Summary(table=[["Model", "Tags", "Share of the proposed"]], data={"models": {}})
    models = {
        valid_name(each.model, "model’s name"): _matched(each, data, photos, source, summary)
        for each in predictions
    }
    check_names(study, list(models), member)
    counts = {name: sum(map(len, scores.values())) for name, scores in models.items()}
    for name, count in counts.items():
        summary.table.append([name, f"{count:,}", f"{count / len(data.pairs):.0%}"])
        summary.data["models"][name] = {"tags": count}
    summary.headline = (
        f"{counted(sum(counts.values()), 'prediction')} {'found' if dry_run else 'imported'}. "
        "They are model-labelled, and never count as grades."
    )
    if not study.budget:
        summary.notes.append("The study has no budget, so the report only compares them to grades.")
    if dry_run:
        summary.preview = _preview(next(iter(models.values())))
        return summary

    def planned() -> Iterator[Planned]:
        for name, scores in models.items():
            rows = ((pk, scores.get(key)) for key, pk in photos.numbers.items())
            yield from steps(store_predictions, rows, BATCH, name)

    with revising(study, planned(), progress) as current:
        for name, count in counts.items():
            values = {"tag_count": count, "created_at": timezone.now()}
            current.predictors.update_or_create(
                name=name, defaults=values, create_defaults=values | {"owner": member}
            )
    return summary


def _matched(
    given: Predictions, data: StudyData, photos: StudyPhotos, source: str, summary: Summary
) -> Scores:
    """Of tags that are alike once normalised, the highest score stands."""
    summary.remark(given.notes, given.warnings)
    renamed, pairs, lists = photos.spellings(source, given.photos, summary), data.pairs, given.lists
    places = {key: place for place, key in enumerate(data.photos.ids)}
    rows = np.array([places.get(renamed.get(key, key), -1) for key in given.photos])
    rows = rows.repeat(lists.lengths)
    codes = pairs.codes(map(cache(normalizer(data.normalize)), lists.vocabulary))[lists.codes]
    found = pairs.find(rows.clip(0), codes)
    usable = (rows >= 0) & (found >= 0) & ~np.isnan(given.scores)
    if not usable.any():
        raise InputError(
            f"{source} scores none of the tags that the study’s runs propose for its photos. "
            "Check that it spells them alike. Nothing was imported."
        )
    best = np.full(len(pairs), -np.inf)
    np.maximum.at(best, found[usable], given.scores[usable])
    scored = best > -np.inf
    if np.ptp(best[scored]) == 0:
        summary.warnings.append(f"All scores of {quoted(given.model)} are equal.")
    each_photo = (
        (data.photos.ids[photo], pairs.of(photo, scored))
        for photo in np.flatnonzero(pairs.on_photos(scored)).tolist()
    )
    return {
        key: dict(zip(pairs.texts(own), best[own].tolist(), strict=True)) for key, own in each_photo
    }


def check_names(study: Study, names: list[str], member: Member | None) -> None:
    stored = study.predictors.select_related("owner")
    if len({*names, *(each.name for each in stored)}) > MAX_MODELS:
        raise InputError(
            f"A study can hold the predictions of {MAX_MODELS} models. Remove one, or replace one "
            "by giving its name. Nothing was imported."
        )
    for each in stored:
        if each.name in names and member and not member.may_replace(each.owner):
            raise NotAllowed(
                f"The predictions of {quoted(each.name)} belong to {quoted(str(each.owner))}, and "
                "only they or an admin can replace them. Give yours another model name."
            )


def _preview(scores: Scores) -> list[list[str]]:
    rows = [["Photo", "Tags, highest first"]]
    for key in list(scores)[:PREVIEW_PHOTOS]:
        best = sorted(scores[key].items(), key=lambda item: -item[1])[:PREVIEW_TAGS]
        rows.append([key, " · ".join(f"{tag} {score:.3g}" for tag, score in best)])
    return rows


def remove_predictions(*, predictor: Predictor) -> None:
    """The draws that they have helped with stay."""
    study = predictor.study
    refresh_whole(study)
    rows = ((pk, None) for pk in predictor.prediction_set.values_list("photo", flat=True))
    with revising(study, steps(store_predictions, rows, BATCH, predictor.name)) as current:
        later(current, [step(_delete_predictor, predictor.name)])


def store_predictions(
    study: Study, rows: Sequence[tuple[int, dict[str, float] | None]], name: str
) -> None:
    """None stands for a photo without scores."""
    if predictor := study.predictors.filter(name=name).first():
        predictor.prediction_set.filter(photo__in=[pk for pk, _ in rows]).delete()
        values = ((predictor.pk, pk, as_json(scores)) for pk, scores in rows if scores)
        insert(Prediction, ["predictor_id", "photo_id", "scores"], values)


def _delete_predictor(study: Study, name: str) -> None:
    study.predictors.filter(name=name).delete()
