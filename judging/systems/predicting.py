"""A zero-shot model's scores for the tags that a study's runs propose."""

import numpy as np

from judging.jobs.operations import Work
from judging.jobs.summary import Summary
from judging.models import Study
from judging.people.names import MAX_NAME, valid_name
from judging.queue.reuse import study_data
from judging.runs.predictions import check_names, import_predictions
from judging.systems.images import extractor_for, unchanged_photos
from judging.systems.options import PredictOptions
from scoring.core.taglists import TagLists
from scoring.errors import InputError
from scoring.read.predictions import Predictions


def predict(work: Work[PredictOptions]) -> Summary:
    """They are stored under the last part of the model's name, and replace its earlier ones."""
    from scoring.systems.images.zero_shot import similarities

    study, extractor = work.study, extractor_for(work)
    with unchanged_photos(study) as photos:
        proposed = _proposed_tags(study)
        digests = extractor.digests([photo for photo in photos if photo.id in proposed])
        model = extractor.model(work.options.model, needs_text=True)
        name = valid_name(model.name.rpartition("/")[2][:MAX_NAME], "model’s name")
        check_names(study, [name], work.member)
        scores = similarities(extractor.images(digests, [model]), proposed, model, extractor)
    found = Predictions(
        name,
        list(scores),
        TagLists.of(list(scores.values())),
        np.array([score for by_tag in scores.values() for score in by_tag.values()]),
        extractor.notes,
        extractor.warnings(),
    )
    summary = import_predictions(
        study=study,
        predictions=[found],
        source=name,
        member=work.member,
        dry_run=work.dry_run,
        progress=work.progress,
    )
    summary.problems = extractor.listed_problems()
    return summary


def _proposed_tags(study: Study) -> dict[str, list[str]]:
    """By photo id. They include the pool, and what the next pooling will add to it."""
    data = study_data(study)
    if not data.runs or not len(data.pairs):
        raise InputError("The study has no runs yet, so there is no tag to score. Add runs first.")
    everything = np.ones(len(data.pairs), bool)
    return {
        data.photos.ids[photo]: data.pairs.texts(data.pairs.of(photo, everything))
        for photo in np.flatnonzero(data.pairs.on_photos(everything)).tolist()
    }
