"""The method of a study with a budget, against enumeration and independent formulas."""

import json
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize

from benchmarks.budget import Replay, simulate
from benchmarks.estimates import Pool, simulated_pool
from scoring.budget import chances as chances_module
from scoring.budget import estimator
from scoring.budget.model import RIDGE, TAG_RIDGE, logistic_regression
from scoring.core.measures import FLICKR, parse_measure
from scoring.core.sample import FLOOR, Sample
from scoring.core.selection import select
from scoring.errors import InputError
from scoring.report.formats import CSV_TABLES, FORMATS, render
from scoring.report.formats.figures import figure_names
from scoring.report.predictions import check_model
from scoring.report.study import study_report
from scoring.report.verdict import verdict

MEASURES = [*FLICKR, "MRR@2", "P@2"]


@pytest.fixture(scope="module")
def replay():
    return Replay(simulated_pool(400))


def plain_score(name, good):
    """From the definitions, for a ranking's flags."""
    measure = parse_measure(name)
    top = list(good[: measure.depth])
    if measure.kind == "P":
        return sum(top) / measure.k
    if not any(top):
        return 0
    return 1 if measure.kind == "S" else 1 / (top.index(True) + 1)


def test_over_every_draw_of_a_tiny_study_the_estimates_are_the_finished_scores(monkeypatch):
    """With the model fitted anew to each draw's grades, as a report does."""
    monkeypatch.setattr(estimator, "LEAST_PHOTOS", 2)
    monkeypatch.setattr("scoring.report.budget.clipped", lambda value, lowest=0: value)
    rankings = [[["a", "b", "a", "c"], ["c", "a"]], [["b"], ["a", "b"]], [["c", "a"], []]]
    tiny = Replay(Pool(["one", "two"], rankings, [{"b", "c"}, {"a"}, {"a"}], ["x", "y", "z"]))
    chances = np.array([0.5, 0.05, 0.8, 0.3, 1, 0.6, 0.25])
    truth = study_report(tiny.finished(), measures=MEASURES).systems
    means = {system: dict.fromkeys(MEASURES, 0.0) for system in truth}
    # Else the draw of all tags would be an ordinary finished study.
    monkeypatch.setattr("scoring.core.selection.Selection.sampled", True)
    for drawn in map(np.array, product([False, True], repeat=len(chances))):
        if weight := np.where(drawn, chances, 1 - chances).prod():
            sample = Sample(7, 0, True, chances, drawn, np.zeros(7, bool))
            data = tiny.graded(replace(tiny.data, sample=sample), drawn)
            for system, row in study_report(data, measures=MEASURES).estimates.systems.items():
                for name, value in row.items():
                    means[system][name] += weight * value
    assert truth["one"]["MRR"] == pytest.approx((1 / 2 + 0 + 1 / 2) / 3)
    for system, row in truth.items():
        assert means[system] == pytest.approx(row, abs=1e-9)


def test_over_every_choice_of_photos_the_estimate_is_the_mean_of_all(monkeypatch):
    monkeypatch.setattr(estimator, "LEAST_PHOTOS", 2)
    true, guessed = np.array([1, 0, 0.5, 1, 0.2, 0]), np.array([0.1, 0.9, 0.4, 0.6, 0.3, 0.2])
    found = []
    for first in combinations(range(6), 3):
        order = [*first, *sorted(set(range(6)) - set(first))]
        bounds = np.zeros(6), np.ones(6)
        figure = estimator.Figure(guessed[order], true[order], np.arange(6) < 3, bounds)
        found.append(estimator.estimate(figure, parse_measure("MRR"), total=8).value)
    assert np.mean(found) == pytest.approx(true.sum() / 8)


def test_a_tags_moves_are_their_means_over_all_grades_and_draws_of_the_others():
    p, c = np.array([0.7, 0.2, 0.5, 0.1, 0.9, 0.4]), np.array([0.5, 0.1, 1, 0.3, 0.8, 0.6])
    # Not drawn, drawn and good, drawn and not good.
    cases = np.array(list(product(range(3), repeat=len(p))))
    values = np.choose(cases, [p, p + (1 - p) / c, p - p / c])
    weights = np.choose(cases, [1 - c, c * p, c * (1 - p)]).prod(axis=1)
    found = chances_module._moves(p, p * (1 - p) * (1 / c - 1))
    for name, (means, squares) in zip(FLICKR, found, strict=True):
        for rank in range(len(p)):
            with_it, without = (
                estimator.score(parse_measure(name), np.where(np.arange(6) == rank, y, values))
                for y in (1, 0)
            )
            assert means[rank] == pytest.approx(weights @ (with_it - without))
            assert squares[rank] == pytest.approx(weights @ (with_it - without) ** 2)


@pytest.mark.parametrize("name", MEASURES)
def test_on_known_grades_the_measures_are_the_usual_ones(name):
    rankings = list(product([False, True], repeat=6))
    found = estimator.score(parse_measure(name), np.array(rankings, float))
    assert found == pytest.approx([plain_score(name, good) for good in rankings])


def test_the_regression_finds_what_a_general_optimiser_does():
    random = np.random.default_rng(0)
    features, groups = random.normal(size=(300, 3)) * [1, 5, 1], random.integers(7, size=300)
    fixed, good = random.normal(size=300), features[:, 1] + groups > 2

    def loss(all):
        odds = fixed + features @ all[:3] + all[3:][groups]
        penalty = RIDGE * all[:3] @ all[:3] + TAG_RIDGE * all[3:] @ all[3:]
        return (np.logaddexp(0, odds) - good * odds).sum() + penalty / 2

    found = np.concatenate(logistic_regression(features, groups, fixed, good))
    assert found == pytest.approx(optimize.minimize(loss, np.zeros(10)).x, abs=1e-3)


@pytest.mark.parametrize("budget", [600, 3000, 6000])
def test_a_budget_is_spent_but_never_exceeded(replay, budget):
    sample = replay.spent(budget, seed=1).sample
    assert min(budget - 30, 0.97 * budget) < sample.drawn.sum() <= budget
    assert sample.chances[sample.drawn].min() >= FLOOR
    assert sample.drawn[sample.chances == 1].all()


def test_the_seed_alone_decides_the_draws(replay):
    first, again, other = (replay.spent(800, seed).sample.drawn for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_a_budget_for_the_whole_pool_gives_the_finished_report(replay):
    report = study_report(replay.spent(len(replay.good), seed=0))
    assert report.systems == study_report(replay.finished()).systems
    assert (report.design, report.provisional, report.estimated) == (None, False, False)
    for system, row in report.systems.items():
        assert report.estimates.systems[system] == pytest.approx(row)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["none", "missing", "constant", "reversed", "random"])
def test_poor_predictions_bias_nothing_and_the_intervals_cover(kind):
    replay, random = Replay(simulated_pool(400)), np.random.default_rng(0)
    noise = random.normal(size=len(replay.good))
    scores = {
        "missing": np.where(noise > 1, replay.good, np.nan),
        "constant": noise * 0,
        "reversed": noise - 2 * replay.good,
        "random": noise * 1e20,
    }
    if kind in scores:
        replay.add_predictions(scores[kind])
    found = simulate(replay, budget=900, replays=16)
    assert found.coverage.mean() > 0.92
    assert np.abs(found.bias).mean() < 0.35
    assert np.median(found.shares) < 0.55


def test_every_format_leads_with_the_estimates_and_says_what_cannot_be_estimated(replay):
    report = study_report(replay.spent(1000, seed=3), measures=["MAP", "MRR"])
    value = report.estimates.systems["d"]["MRR"]
    assert (report.provisional, verdict(report).measure) == (False, "MRR")
    assert report.estimates.systems["d"]["MAP"] is None
    assert any("MAP cannot be estimated" in alert for alert in report.alerts)
    for format in ("table", "latex", "html"):
        assert f"{value:.4f}" in render(report, format, full=True)
    assert render(report, "csv").startswith("system,MAP estimate,")
    found = json.loads(render(report, "json"))["estimates"]
    assert found["grades"] == found["design"]["asked"] <= found["design"]["budget"] == 1000
    assert "budget of 1,000 grades" in report.methods and "seed 3" in report.methods
    assert (
        report.curves["S@k"]["d"][0] == study_report(replay.spent(1000, 3)).lead.systems["d"]["S@1"]
    )
    assert figure_names(report) == ["scores", "curves"]
    for table in set(CSV_TABLES) - {"tags", "groups"}:
        assert render(report, "csv", table=table)
    with pytest.raises(InputError, match="no scores by tag"):
        render(report, "csv", table="tags")


def test_without_grades_every_format_says_that_there_is_no_estimate(replay):
    data = replay.spent(1000, seed=3)
    report = study_report(replay.graded(data, data.sample.known))
    assert report.provisional and not report.has_scores
    assert "no estimate yet" in report.alerts[0]
    for format in FORMATS:
        assert render(report, format, full=True)


def test_a_models_check_finds_its_quality_and_its_favourite(replay):
    data = replay.finished()
    selection, noise = select(data), np.random.default_rng(0).normal(size=len(replay.good))
    scores = replay.good + noise
    good, others = scores[replay.good], scores[~replay.good]
    assert check_model(selection, scores).auc == pytest.approx((good[:, None] > others).mean())

    loyal = check_model(selection, scores + 3 * selection.tags_of(data.runs[0]))
    assert [system for system, row in loyal.systems.items() if row.favoured] == ["a"]
    perfect = check_model(selection, replay.good * 1.0)
    assert perfect.auc == 1 and not any(row.favoured for row in perfect.systems.values())
