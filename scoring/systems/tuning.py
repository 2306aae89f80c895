"""Choosing the strategies' parameters on the training photos."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.core.hits import Hits, find_hits
from scoring.core.measures import FLICKR, Measure, parse_measure
from scoring.core.recommendations import Recommendations
from scoring.core.tags import normalizer
from scoring.errors import InputError, counted, some
from scoring.read.photos.given import Photos, records
from scoring.support.progress import Progress, silent
from scoring.systems.candidates import Candidates, batches, best_cells
from scoring.systems.inputs import Inputs, check_overlap, read_inputs
from scoring.systems.recommending import check_depth, run_strategies
from scoring.systems.sampling import check_share, hidden_tags
from scoring.systems.strategies import (
    FLICKR_STRATEGIES,
    Strategy,
    check_taken,
    checked,
    parameters_of,
)

#: Holds the paper's values, and the small ones that suit a corpus of hundreds, where log n(t) is
#: small too.
GRID: dict[str, Sequence[float]] = {
    "m": (5, 10, 15, 25, 50),
    "ks": (0, 1, 3, 5, 7, 9, 12, 15),
    "kd": (0, 1, 3, 5, 7, 9, 11, 12, 15),
    "kr": (0, 1, 2, 3, 4, 8),
    "log_base": (2,),
}
MOST_SETTINGS = 100_000
OBJECTIVE = ("MRR", "P@5")

#: By photo: each judged tag's label, or only the good tags.
Judgments = Mapping[str, Mapping[str, int] | Collection[str]]


class Trial(NamedTuple):
    """One setting's mean scores over the training photos."""

    strategy: Strategy
    scores: dict[str, float]
    objective: float
    #: The share of its ranked tags that has a judgment; None when scored against hidden tags.
    judged: float | None


@dataclass(frozen=True)
class Tuning:
    #: By strategy name: the best setting, and the paper's for comparison.
    best: dict[str, Trial]
    defaults: dict[str, Trial]
    trials: list[Trial]
    #: The best settings' runs, for all photos.
    recommendations: Recommendations
    photos: int
    #: "the mean of MRR and P@5"; "judgments" or "hidden tags".
    objective: str
    against: str
    notes: list[str]
    warnings: list[str]


class _Task(NamedTuple):
    """Per training photo: its place among all, the tags that a strategy sees, and the answers."""

    positions: list[int]
    seen: list[Sequence[str]]
    good: list[Collection[str]]
    judged: list[Collection[str]] | None


def tune(
    photos: Photos,
    strategies: Iterable[str] = FLICKR_STRATEGIES,
    *,
    training: Collection[str] | None = None,
    judgments: Judgments | None = None,
    grid: Mapping[str, Iterable[float]] | None = None,
    measures: Iterable[str] = OBJECTIVE,
    hide: float = 0.5,
    seed: int = 0,
    corpus: Photos | None = None,
    corpus_name: str | None = None,
    once_per_owner: bool = False,
    depth: int = 10,
    normalize: str | None = None,
    progress: Progress = silent,
) -> Tuning:
    """Try every setting in `grid`, and keep each strategy's best by the mean of `measures`.

    Only the photos with the ids `training` are scored, by default those whose split is `train`.
    `judgments` gives `{photo: {tag: label}}`, good from 1 up and unjudged below 0; an unjudged tag
    counts as not good. Without any for those photos, the share `hide` of each one's own tags is
    hidden, and is what the strategies have to find. Ties go to the smallest m, then ks, kd and kr.
    The other arguments are those of `recommend`.
    """
    names = list(dict.fromkeys([strategies] if isinstance(strategies, str) else strategies))
    settings = settings_of(names, grid or {})
    wanted = list(
        dict.fromkeys(map(parse_measure, [measures] if isinstance(measures, str) else measures))
    )
    if not wanted:
        raise InputError("Give at least one measure to tune for.")
    if unfit := [measure.name for measure in wanted if measure.needs_labels]:
        raise InputError(
            f"Tuning knows only which tags are good, which is not enough for {unfit[0]}. "
            "Tune for another measure, such as MRR, P@5 or MAP."
        )
    check_depth(depth)
    check_share(hide)
    given = list(records(photos))
    train_split = (photo.id for photo in given if photo.split == "train")
    ids = set(train_split if training is None else training)
    positions = [position for position, photo in enumerate(given) if photo.id in ids]
    if not positions:
        raise InputError(
            "No photo is in the train split, and tuning on test photos would flatter the result. "
            "Split the photos with `tagpool sample`, or import them with a split column that says "
            "train or test."
        )
    inputs = read_inputs(
        given,
        corpus,
        corpus_name=corpus_name,
        once_per_owner=once_per_owner,
        normalize=normalize,
        progress=progress,
    )
    check_overlap(inputs)
    judged = _judged_task(inputs, positions, judgments or {}, normalize)
    task = judged or _hidden_task(inputs, positions, hide, seed)

    shown = list(dict.fromkeys([*map(parse_measure, FLICKR), *wanted]))
    tried = _sweep(inputs, task, [*settings, *map(Strategy, names)], shown, wanted, depth, progress)
    trials, defaults = tried[: len(settings)], dict(zip(names, tried[len(settings) :], strict=True))
    # Settings stand in ascending order and `max` keeps the first. Rounding makes ties of sums that
    # differ by order.
    best = {}
    for name in names:
        own = [trial for trial in trials if trial.strategy.name == name]
        best[name] = max(own, key=lambda trial: round(trial.objective, 12))

    *first, last = (measure.name for measure in wanted)
    objective = f"the mean of {', '.join(first)} and {last}" if first else last
    against = "judgments" if task.judged else "hidden tags"
    runs = run_strategies(inputs, [trial.strategy for trial in best.values()], depth, progress)
    for provenance in runs.provenance.values():
        provenance.update(tuned_on="train", tuned_for=objective, tuned_against=against)
    notes, warnings = _remarks(inputs, task, len(positions), best, trials, f"{hide * 100:g}%", seed)
    return Tuning(
        best, defaults, trials, runs, len(task.positions), objective, against, notes, warnings
    )


def settings_of(names: Sequence[str], grid: Mapping[str, Iterable[float]]) -> list[Strategy]:
    """Every setting of every strategy, smallest parameters first."""
    if not names:
        raise InputError("Give at least one strategy to tune.")
    for name in names:
        if not parameters_of(name):
            raise InputError(
                f"{name} has no parameter to tune. Tune any of {', '.join(FLICKR_STRATEGIES)}."
            )
    values = dict(GRID)
    check_taken(names, grid)
    for key, given in grid.items():
        values[key] = sorted({checked(key, value) for value in given})
        if not values[key]:
            raise InputError(f"There is no value of {key} to try. Give at least one.")
    axes = {name: {key: values[key] for key in parameters_of(name)} for name in names}
    if (total := sum(prod(map(len, each.values())) for each in axes.values())) > MOST_SETTINGS:
        raise InputError(
            f"That makes {total:,} settings, and the limit is {MOST_SETTINGS:,}. Give fewer values."
        )
    return [
        Strategy(name, **dict(zip(each, setting, strict=True)))
        for name, each in axes.items()
        for setting in product(*each.values())
    ]


def _judged_task(
    inputs: Inputs, positions: list[int], judgments: Judgments, normalize: str | None
) -> _Task | None:
    form = normalizer(normalize)
    given = (judgments.get(inputs.ids[position], ()) for position in positions)
    labels = [each if isinstance(each, Mapping) else dict.fromkeys(each, 1) for each in given]
    judged: list[Collection[str]] = [
        {form(tag) for tag, label in each.items() if label >= 0} for each in labels
    ]
    good: list[Collection[str]] = [
        {form(tag) for tag, label in each.items() if label > 0} for each in labels
    ]
    seen: list[Sequence[str]] = [inputs.tags[position] for position in positions]
    return _Task(positions, seen, good, judged) if any(judged) else None


def _hidden_task(inputs: Inputs, positions: list[int], share: float, seed: int) -> _Task:
    task = _Task([], [], [], None)
    for position in positions:
        if hidden := hidden_tags(inputs.ids[position], inputs.tags[position], share, seed):
            task.positions.append(position)
            task.seen.append([tag for tag in inputs.tags[position] if tag not in hidden])
            task.good.append(hidden)
    if not task.positions:
        raise InputError(
            "There is nothing to tune against: the training photos have no judgments, "
            "and none has two tags, so that one could be hidden. Pool and judge them first."
        )
    return task


def _sweep(
    inputs: Inputs,
    task: _Task,
    settings: Sequence[Strategy],
    measures: Sequence[Measure],
    wanted: Sequence[Measure],
    depth: int,
    progress: Progress,
) -> list[Trial]:
    sums = np.zeros((len(settings), len(measures)))
    ranked, judged = np.zeros((2, len(settings)), np.int64)
    # kd varies fastest, since all its values share the costly sum over proposals.
    keys = [(each.name, each.m, each.ks, each.kr, each.log_base) for each in settings]
    order = sorted(range(len(settings)), key=keys.__getitem__)
    none, done, m = np.empty(0, np.int64), 0, max(setting.m for setting in settings)
    corpus_rows = inputs.rows(task.positions)
    for batch, candidates in batches(inputs.corpus, task.seen, corpus_rows, m, progress):
        is_good = _among(inputs, candidates, [task.good[i] for i in batch])
        is_judged = _among(
            inputs, candidates, [task.judged[i] if task.judged else () for i in batch]
        )
        sizes = np.array([len(task.good[i]) for i in batch])
        descriptiveness = lru_cache(64)(candidates.descriptiveness)
        for step, i in enumerate(order):
            setting = settings[i]
            if not step or keys[i] != keys[order[step - 1]]:
                support = candidates.support(setting)
                progress(
                    "Trying settings", done + len(batch) * step // len(order), len(task.positions)
                )
            cells = best_cells(support * descriptiveness(setting.kd, setting.log_base), depth)
            rows, places = np.nonzero(is_good[cells])
            hits = Hits((cells >= 0).sum(axis=1), sizes, rows, places + 1, none, none)
            sums[i] += [measure.per_photo(hits).sum() for measure in measures]
            ranked[i] += hits.lengths.sum()
            judged[i] += np.count_nonzero(is_judged[cells])
        done += len(batch)

    trials = []
    for i, setting in enumerate(settings):
        scores = {
            each.name: float(sums[i, j] / len(task.positions)) for j, each in enumerate(measures)
        }
        share = float(judged[i] / ranked[i]) if ranked[i] else 1.0
        objective = sum(scores[measure.name] for measure in wanted) / len(wanted)
        trials.append(Trial(setting, scores, objective, share if task.judged else None))
    return trials


def _among(
    inputs: Inputs, candidates: Candidates, sets: Sequence[Collection[str]]
) -> NDArray[np.bool_]:
    """For each cell of `candidates`, whether its tag is in its photo's set.

    One more False follows, which the padding's index of -1 finds.
    """
    words = inputs.corpus.vocabulary
    hits = find_hits(
        [[words[code] for code in row if code >= 0] for row in candidates.tags.tolist()], sets
    )
    found = np.zeros(candidates.tags.size + 1, np.bool_)
    found[hits.photos * candidates.tags.shape[1] + hits.ranks - 1] = True
    return found


def _remarks(
    inputs: Inputs,
    task: _Task,
    training: int,
    best: Mapping[str, Trial],
    trials: Sequence[Trial],
    hide: str,
    seed: int,
) -> tuple[list[str], list[str]]:
    notes, warnings = list(inputs.notes), list(inputs.warnings)
    if task.judged:
        bare = [
            inputs.ids[i]
            for i, tags in zip(task.positions, task.judged, strict=True)
            if inputs.tags[i] and not tags
        ]
        if bare:
            subject = counted(len(bare), "training photo has", "training photos have")
            warnings.append(
                f"{subject} no judgment, which scores 0 in every setting: {some(bare)}."
            )
        if (least := min(trial.judged or 0 for trial in trials)) < 1:
            warnings.append(
                f"Some settings have only {int(least * 100)}% of their tags judged. An unjudged "
                "tag counts as not good, which favours settings like those already pooled."
            )
    else:
        notes.append(
            f"No judgments are used: {hide} of each training photo's own tags are "
            f"hidden (seed {seed})."
        )
        if few := training - len(task.positions):
            notes.append(
                f"Left out, as having fewer than two tags: {counted(few, 'training photo')}."
            )
    if flat := [name for name, trial in best.items() if not trial.objective]:
        warnings.append(
            f"Every setting of {', '.join(flat)} scores 0, so the best is merely the smallest."
        )
    for name, trial in best.items():
        tried = [each.strategy.parameters for each in trials if each.strategy.name == name]
        for key, value in trial.strategy.parameters.items():
            if min(each[key] for each in tried) < value == max(each[key] for each in tried):
                notes.append(
                    f"The best {key} of {name} is the largest tried, {value:g}. "
                    "A larger one may do better."
                )
    return notes, warnings
