"""Running and tuning the built-in recommenders on a study's photos."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from judging.jobs.summary import Summary
from judging.models import Study
from judging.people.names import valid_name
from judging.queue.snapshot import study_data
from judging.runs.importing import NewRun, import_runs
from scoring.baselines import recommend, tune
from scoring.core.grades import GOOD
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, counted
from scoring.read.photos import iter_photos
from scoring.report.formats.layout import score, share
from scoring.support.progress import Progress, silent
from scoring.systems.recommending import Recommendations
from scoring.systems.strategies import FLICKR_STRATEGIES, with_parameters
from scoring.systems.tuning import OBJECTIVE, Trial, Tuning

TUNED_PREFIX = "tuned-"


class CorpusFile(NamedTuple):
    path: Path
    #: What the runs' provenance calls it.
    name: str
    tag_separator: str | None = None
    #: For an upload: the folder that nothing in it may leave.
    root: Path | None = None


def recommend_runs(
    *,
    study: Study,
    strategies: Sequence[str] = FLICKR_STRATEGIES,
    parameters: Mapping[str, float] | None = None,
    corpus: CorpusFile | None = None,
    once_per_owner: bool = False,
    prefix: str = "",
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Store one run per strategy, named `prefix` + its name.

    Each parameter goes to the strategies that take it.
    """
    chosen = with_parameters(strategies, parameters or {})
    check_names(prefix, strategies)
    photos, reading = _own_tags(study), Reading[PhotoRecord]()
    result = recommend(photos, chosen, **_shared(study, corpus, reading, once_per_owner, progress))
    summary = _store(study, result, prefix, replace, dry_run, progress)
    summary.headline = f"{counted(len(chosen), 'run')} {'made' if dry_run else 'stored'}."
    summary.notes[:0] = [*reading.notes, *result.notes]
    summary.warnings[:0] = [*reading.warnings, *result.warnings]
    summary.table[0].insert(1, "Parameters")
    for row, strategy in zip(summary.table[1:], chosen, strict=True):
        row.insert(
            1,
            " ".join(f"{key}={value:g}" for key, value in _shown(strategy.parameters).items())
            or "none",
        )
    return summary


def tune_runs(
    *,
    study: Study,
    strategies: Sequence[str] = FLICKR_STRATEGIES,
    grid: Mapping[str, Iterable[float]] | None = None,
    measures: Sequence[str] = OBJECTIVE,
    ignore_judgments: bool = False,
    hide: float = 0.5,
    seed: int = 0,
    corpus: CorpusFile | None = None,
    once_per_owner: bool = False,
    all_settings: bool = False,
    store: bool = False,
    prefix: str = TUNED_PREFIX,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Find each strategy's best parameters on the train split.

    With `store`, also keep their runs for all photos.
    """
    check_names(prefix, strategies)
    photos, reading = _own_tags(study), Reading[PhotoRecord]()
    training = (
        []
        if ignore_judgments
        else [p for p in study_data(study, with_runs=False).photos if p.split == "train"]
    )
    tuning = tune(
        photos,
        strategies,
        judgments={
            p.id: {tag: int(outcome in GOOD) for tag, outcome in p.outcomes().items()}
            for p in training
        },
        grid=grid,
        measures=measures,
        hide=hide,
        seed=seed,
        **_shared(study, corpus, reading, once_per_owner, progress),
    )
    summary = (
        _store(study, tuning.recommendations, prefix, replace, dry_run, progress)
        if store
        else Summary()
    )
    simulated = any(
        vote.simulated for photo in training for votes in photo.votes.values() for vote in votes
    )
    summary.headline = (
        f"Tried {counted(len(tuning.trials), 'setting')} on "
        f"{counted(tuning.photos, 'training photo')} at depth {study.depth}, for "
        f"{tuning.objective} against {'simulated ' * simulated}{tuning.against}."
    )
    summary.notes[:0] = [*reading.notes, *tuning.notes]
    summary.warnings[:0] = [*reading.warnings, *tuning.warnings, *_other_corpus(study, tuning)]
    if store and not dry_run:
        summary.headline += f" Stored the best as {', '.join(summary.data['systems'])}."
    summary.table = _tuning_table(tuning, all_settings)
    summary.data.update(
        photos=tuning.photos,
        depth=study.depth,
        objective=tuning.objective,
        against=tuning.against,
        best={name: _trial_data(trial) for name, trial in tuning.best.items()},
        defaults={name: _trial_data(trial) for name, trial in tuning.defaults.items()},
    )
    if all_settings:
        summary.data["settings"] = list(map(_trial_data, tuning.trials))
    return summary


def check_names(prefix: str, strategies: Sequence[str]) -> None:
    for name in strategies:
        valid_name(prefix + name, "system’s name")


def _own_tags(study: Study) -> list[PhotoRecord]:
    """All that a recommender may know of the photos. Gold tags are not even loaded."""
    study.refresh_from_db()
    rows = study.photos.order_by("pk").values_list("key", "tags", "owner", "split")
    return [
        PhotoRecord(key, tags=tags, owner=owner, split=split) for key, tags, owner, split in rows
    ]


def _shared(
    study: Study,
    corpus: CorpusFile | None,
    reading: Reading[PhotoRecord],
    once_per_owner: bool,
    progress: Progress,
) -> dict[str, Any]:
    """The arguments that `recommend` and `tune` have in common."""
    options = {
        "once_per_owner": once_per_owner,
        "depth": study.depth,
        "normalize": study.normalize,
        "progress": progress,
    }
    if corpus is None:
        return options
    stream = iter_photos(
        corpus.path, root=corpus.root, tag_separator=corpus.tag_separator, into=reading
    )
    return {**options, "corpus": stream, "corpus_name": corpus.name}


def _store(
    study: Study,
    result: Recommendations,
    prefix: str,
    replace: bool,
    dry_run: bool,
    progress: Progress,
) -> Summary:
    # Tags that were held out meanwhile would be gold tags that these runs have seen.
    if not Study.objects.filter(pk=study.pk, revision=study.revision).exists():
        raise InputError(
            "Someone else changed the study meanwhile. Nothing was stored; please try again."
        )
    runs = [
        NewRun(prefix + name, run, provenance=result.provenance[name])
        for name, run in result.runs.items()
    ]
    summary = import_runs(
        study=study, runs=runs, replace=replace, dry_run=dry_run, progress=progress
    )
    for run, stored in zip(runs, summary.data["systems"].values(), strict=True):
        stored.update(run.provenance)
    if study.pool_outdated and not dry_run:
        summary.notes.append("Next, pool the study and have the new tags judged.")
    return summary


def _other_corpus(study: Study, tuning: Tuning) -> list[str]:
    """A warning if the study has baseline runs, and none was counted as the tuning was: an option
    was forgotten.
    """

    def counting(provenance: Mapping[str, Any]) -> str:
        return f"{provenance['corpus']}{', once per owner' * provenance['once_per_owner']}"

    stored = study.runs.values_list("provenance", flat=True)
    theirs = sorted(
        {counting(made) for made in stored if made.get("strategy") and not made.get("tuned_on")}
    )
    ours = counting(next(iter(tuning.recommendations.provenance.values())))
    if not theirs or ours in theirs:
        return []
    return [
        f"This tuning counts {ours}, but the study’s baseline runs count {theirs[0]}. "
        "To compare, use the same."
    ]


def _shown(parameters: Mapping[str, float]) -> dict[str, float]:
    return {key: value for key, value in parameters.items() if (key, value) != ("log_base", 2)}


def _trial_data(trial: Trial) -> dict[str, Any]:
    return {
        "strategy": trial.strategy.name,
        "parameters": trial.strategy.parameters,
        "scores": trial.scores,
        "objective": trial.objective,
        "judged": trial.judged,
    }


def _tuning_table(tuning: Tuning, all_settings: bool) -> list[list[str]]:
    rows = [
        *(("best", t) for t in tuning.best.values()),
        *(("default", t) for t in tuning.defaults.values()),
    ]
    if all_settings:
        rows += [("tried", trial) for trial in tuning.trials]
    keys = list(
        dict.fromkeys(key for _, trial in rows for key in _shown(trial.strategy.parameters))
    )
    measures, judged = list(rows[0][1].scores), rows[0][1].judged is not None
    return [["Strategy", "Setting", *keys, *measures, *["Judged"] * judged]] + [
        [
            trial.strategy.name,
            kind,
            *(
                f"{trial.strategy.parameters[key]:g}" if key in trial.strategy.parameters else "–"
                for key in keys
            ),
            *(score(trial.scores[name], name) for name in measures),
            *[share(trial.judged)] * judged,
        ]
        for kind, trial in rows
    ]
