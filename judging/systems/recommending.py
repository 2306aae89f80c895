"""Running the built-in recommenders on a study's photos."""

from pathlib import Path
from typing import Any

from judging.db.changes import refresh_whole, require_unchanged
from judging.jobs.operations import Work
from judging.jobs.summary import Summary
from judging.models import Study
from judging.runs.importing import NewRun, import_runs
from judging.systems.images import extractor_for, unchanged_photos
from judging.systems.options import RecommendOptions
from scoring.baselines import recommend
from scoring.core.recommendations import Recommendations, joined
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import counted
from scoring.read.photos import iter_photos
from scoring.systems.images.choices import IMAGE_STRATEGIES
from scoring.systems.inputs import check_photos
from scoring.systems.recommending import check_corpus
from scoring.systems.strategies import Strategy, with_parameters


def recommend_runs(work: Work[RecommendOptions]) -> Summary:
    """Store one run for each strategy. Each parameter goes to the strategies that take it."""
    strategies = with_parameters(work.options.strategies, work.options.parameters)
    reading: Reading[PhotoRecord] = Reading()
    if work.options.uses_images:
        result = _with_images(work, strategies, reading)
    else:
        result = recommend(own_tags(work.study), strategies, **corpus_arguments(work, reading))
    reading.warnings += work.hints.unused()
    summary = store_runs(work, result)
    summary.problems = result.problems
    summary.headline = f"{counted(len(strategies), 'run')} {'made' if work.dry_run else 'stored'}."
    summary.notes[:0] = [*reading.notes, *result.notes]
    summary.warnings[:0] = [*reading.warnings, *result.warnings]
    summary.table[0].insert(1, "Parameters")
    for row, strategy in zip(summary.table[1:], strategies, strict=True):
        shown = [f"{key}={value:g}" for key, value in shown_parameters(strategy).items()]
        row.insert(1, " ".join(shown) or result.provenance[strategy.name].get("model", "none"))
    return summary


def _with_images(
    work: Work[RecommendOptions], strategies: list[Strategy], reading: Reading[PhotoRecord]
) -> Recommendations:
    """Any strategies that need no image go first, since they take only seconds to fail."""
    from scoring.systems.images.runs import image_runs

    study, names = work.study, [strategy.name for strategy in strategies]
    check_corpus(names, bool(work.files))
    extractor, parts = extractor_for(work), []
    with unchanged_photos(study) as photos:
        check_photos(photos)
        if counting := [each for each in strategies if each.name not in IMAGE_STRATEGIES]:
            parts.append(recommend(own_tags(study), counting, **corpus_arguments(work, reading)))
        from_images = image_runs(
            photos,
            names,
            extractor,
            models=work.options.models,
            vocabulary=work.hints.vocabulary,
            depth=study.depth + _most_dropped(study, photos),
            normalize=study.normalize,
        )
    return joined([*parts, from_images], names)


def _most_dropped(study: Study, photos: list[PhotoRecord]) -> int:
    """A photo's own tags go before the depth cut, so the rankings need as many to spare."""
    drops = study.own_tags == Study.OwnTags.DROP
    return max(len(photo.tags or ()) for photo in photos) if drops else 0


def own_tags(study: Study) -> list[PhotoRecord]:
    """All that a recommender by co-occurrence may know of the photos: no gold tag."""
    refresh_whole(study)
    rows = study.photos.order_by("pk").values_list("key", "tags", "owner", "split")
    return [
        PhotoRecord(key, tags=tags, owner=owner, split=split) for key, tags, owner, split in rows
    ]


def corpus_arguments(work: Work[Any], reading: Reading[PhotoRecord]) -> dict[str, Any]:
    """What `recommend` and `tune` both take. Remarks on the corpus's files go to `reading`."""
    arguments = {
        "once_per_owner": work.options.once_per_owner,
        "depth": work.study.depth,
        "normalize": work.study.normalize,
        "progress": work.progress,
    }
    if work.files:
        path = work.folder if work.folder and len(work.files) > 1 else work.files[0]
        corpus = iter_photos(path, root=work.folder, hints=work.hints, into=reading)
        arguments.update(corpus=corpus, corpus_name=_corpus_name(work.files))
    return arguments


def _corpus_name(files: list[Path]) -> str:
    names = sorted(path.absolute().name for path in files)
    if len(names) > 2:
        return f"{names[0]} and {len(names) - 1:,} other files"
    return " and ".join(names)


def store_runs(work: Work[Any], result: Recommendations) -> Summary:
    study, options = work.study, work.options
    # Tags that were held out meanwhile would be gold tags that these runs have seen.
    require_unchanged(study, Study.objects.filter(pk=study.pk).first())
    runs = [
        NewRun(options.prefix + name, run, provenance=result.provenance[name])
        for name, run in result.runs.items()
    ]
    summary = import_runs(
        study=study,
        runs=runs,
        member=work.member,
        replace=options.replace,
        dry_run=work.dry_run,
        progress=work.progress,
    )
    for run, stored in zip(runs, summary.data["systems"].values(), strict=True):
        stored.update(run.provenance)
    if study.pool_outdated and not work.dry_run:
        summary.notes.append("Next, pool the study and have the new tags judged.")
    return summary


def shown_parameters(strategy: Strategy) -> dict[str, float]:
    """Without the base of the logarithms, unless that is unusual."""
    return {
        key: value for key, value in strategy.parameters.items() if (key, value) != ("log_base", 2)
    }
