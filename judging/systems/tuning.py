"""Tuning the built-in recommenders on a study's training photos."""

from collections.abc import Iterator, Mapping
from typing import Any

from judging.db.changes import reading_whole
from judging.jobs.operations import Work
from judging.jobs.summary import Summary
from judging.models import Study
from judging.queue.reuse import study_data
from judging.queue.votes import counted_votes
from judging.systems.options import TuneOptions
from judging.systems.recommending import corpus_arguments, own_tags, shown_parameters, store_runs
from scoring.baselines import tune
from scoring.core.grades import GOOD
from scoring.core.records import PhotoRecord, Reading
from scoring.core.selection import select
from scoring.core.votes import PhotoVotes
from scoring.errors import counted
from scoring.report.formats.layout import score, share
from scoring.systems.strategies import MEANINGS
from scoring.systems.tuning import Trial, Tuning


def training_grades(study: Study) -> Iterator[tuple[str, PhotoVotes]]:
    """The training photos that tuning can score against grades, each with its id and votes.

    A budget's sample has none: its tags were chosen by what the pooled systems proposed.
    """
    if study.budget and select(study_data(study), need_runs=False).sampled:
        return
    for key, votes in counted_votes(study.photos.filter(split="train")):
        if votes.votes or votes.adjudications:
            yield key, votes


def tune_runs(work: Work[TuneOptions]) -> Summary:
    """Find each strategy's best parameters on the train split, and store their runs if asked."""
    study, options = work.study, work.options
    photos = own_tags(study)
    with reading_whole(study):
        graded = {} if options.ignore_judgments else dict(training_grades(study))
    reading: Reading[PhotoRecord] = Reading()
    tuning = tune(
        photos,
        options.strategies,
        judgments={key: _labels(votes) for key, votes in graded.items()},
        grid=options.parameters,
        measures=options.measures,
        hide=options.hide,
        seed=options.seed,
        **corpus_arguments(work, reading),
    )
    reading.warnings += work.hints.unused()
    summary = store_runs(work, tuning.recommendations) if options.store else Summary()
    simulated = any(photo.has_simulated_votes() for photo in graded.values())
    against = f"simulated {tuning.against}" if simulated else tuning.against
    summary.headline = (
        f"Tried {counted(len(tuning.trials), 'setting')} on "
        f"{counted(tuning.photos, 'training photo')} at depth {study.depth}, "
        f"for {tuning.objective} against {against}."
    )
    if options.store and not work.dry_run:
        summary.headline += f" Stored the best as {', '.join(summary.data['systems'])}."
    summary.notes[:0] = [*reading.notes, *tuning.notes]
    summary.warnings[:0] = [*reading.warnings, *tuning.warnings, *_other_corpus(study, tuning)]
    summary.table = _tuning_table(tuning, options.all_settings)
    summary.data.update(
        photos=tuning.photos,
        depth=study.depth,
        objective=tuning.objective,
        against=tuning.against,
        best={name: _trial_data(trial) for name, trial in tuning.best.items()},
        defaults={name: _trial_data(trial) for name, trial in tuning.defaults.items()},
    )
    if options.all_settings:
        summary.data["settings"] = list(map(_trial_data, tuning.trials))
    return summary


def _labels(votes: PhotoVotes) -> dict[str, int]:
    return {tag: int(outcome in GOOD) for tag, outcome in votes.outcomes().items()}


def _other_corpus(study: Study, tuning: Tuning) -> list[str]:
    """A warning if no baseline run was counted as the tuning was: an option was forgotten."""
    stored = study.runs.values_list("provenance", flat=True)
    untuned = [made for made in stored if made.get("strategy") and not made.get("tuned_on")]
    theirs = sorted(map(_counting, untuned))
    ours = _counting(next(iter(tuning.recommendations.provenance.values())))
    if not theirs or ours in theirs:
        return []
    return [
        f"This tuning counts {ours}, but the study’s baseline runs count {theirs[0]}. "
        "To compare, use the same."
    ]


def _counting(provenance: Mapping[str, Any]) -> str:
    corpus: str = provenance["corpus"]
    return f"{corpus}, once per owner" if provenance["once_per_owner"] else corpus


def _trial_data(trial: Trial) -> dict[str, Any]:
    return {
        "strategy": trial.strategy.name,
        "parameters": trial.strategy.parameters,
        "scores": trial.scores,
        "objective": trial.objective,
        "judged": trial.judged,
    }


def _tuning_table(tuning: Tuning, all_settings: bool) -> list[list[str]]:
    trials = [("best", trial) for trial in tuning.best.values()]
    trials += [("default", trial) for trial in tuning.defaults.values()]
    if all_settings:
        trials += [("tried", trial) for trial in tuning.trials]
    used = {key for _, trial in trials for key in shown_parameters(trial.strategy)}
    keys = [key for key in MEANINGS if key in used]
    rows = [_tuning_row(setting, trial, keys) for setting, trial in trials]
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _tuning_row(setting: str, trial: Trial, keys: list[str]) -> dict[str, str]:
    """By column."""
    row = {"Strategy": trial.strategy.name, "Setting": setting}
    for key in keys:
        value = trial.strategy.parameters.get(key)
        row[key] = "–" if value is None else f"{value:g}"
    row.update((name, score(value, name)) for name, value in trial.scores.items())
    if trial.judged is not None:
        row["Judged"] = share(trial.judged)
    return row
