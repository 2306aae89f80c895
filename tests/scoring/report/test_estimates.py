"""What an unfinished study's report says of the finished one."""

import csv
import json

import numpy as np
import pytest
from scipy import optimize, stats

from benchmarks.estimates import SETTINGS, simulate, simulated_pool
from scoring.report.formats import render
from scoring.report.options import ComparisonOptions
from scoring.report.verdict import verdict
from tests.studies import photo, pooled_study, random_study, study_report

#: On a photo of each kind, the system "one" has this reciprocal rank, and "two" has 1/2, 1 or 0.
GRADES = {1: "a:G b:N", 0.5: "a:N b:G", 0: "a:N b:N", None: ""}


def study(*groups, empty=0, imported=False):
    """Each group is a topic, and lists its photos' kinds in the order of the queue."""
    photos = [
        photo(f"{number}-{place:03}", GRADES[kind], topic=f"topic {number}")
        for number, group in enumerate(groups)
        for place, kind in enumerate(group)
    ]
    for each in photos:
        for votes in each.votes.values():
            votes[0] = votes[0]._replace(imported=imported)
    ids = [each.id for each in photos]
    photos += [photo(f"empty-{number}") for number in range(empty)]
    return pooled_study(
        photos, {"one": dict.fromkeys(ids, "a b"), "two": dict.fromkeys(ids, "b a")}
    )


def unjudged(count):
    return [None] * count


def test_each_group_counts_by_its_share_of_the_study():
    fast, slow = [1, 1, 1, 0.5] * 10 + unjudged(10), [0, 0.5] * 3 + unjudged(94)
    report = study_report(study(fast, slow, empty=50))
    assert report.systems["one"]["MRR"] == pytest.approx(36.5 / 96)
    found = json.loads(render(report, "json"))["estimates"]
    assert (found["photos"], found["grades"], found["empty_photos"]) == (46, 92, 50)
    assert found["systems"]["one"]["MRR"]["value"] == pytest.approx((50 * 0.875 + 100 * 0.25) / 200)
    pair = found["comparisons"][0]
    assert (pair["a"], pair["b"], pair["measure"]) == ("one", "two", "MRR")
    assert pair["difference"] == pytest.approx((50 * 0.25 - 100 * 0.25) / 200)
    assert pair["interval"][0] < pair["difference"] < pair["interval"][1]
    assert 0 < pair["p"] == pair["p_adjusted"] < 1
    [row, _] = csv.DictReader(render(report, "csv").splitlines())
    assert float(row["MRR estimate"]) == found["systems"]["one"]["MRR"]["value"]


def test_one_queue_gives_the_samples_own_intervals_and_room_for_one_more_photo():
    values = np.array([1, 1, 0.5, 0, 1] * 8)
    estimates = study_report(study([*values, *unjudged(360)])).estimates

    mean, own = values.mean(), stats.t.ppf(0.975, 39) * stats.sem(values)
    room = stats.norm.ppf(0.975) * (1 - 40 / 400) ** 0.5 / 40
    expected = mean - np.hypot(own, room * mean), mean + np.hypot(own, room * (1 - mean))
    assert estimates.intervals["one"]["MRR"] == pytest.approx(expected)
    wilson = stats.binomtest(24, 40).proportion_ci(method="wilson")
    assert estimates.intervals["one"]["S@1"] == pytest.approx(tuple(wilson))


def test_a_thin_topic_is_not_taken_to_be_as_sure_as_a_thick_one():
    estimates = study_report(study([1] * 290 + unjudged(10), [1] * 10 + unjudged(290))).estimates
    thin = stats.binomtest(10, 10).proportion_ci(method="wilson")
    assert estimates.intervals["one"]["S@1"] == pytest.approx(((1 + thin.low) / 2, 1), abs=0.005)


def test_photos_that_all_succeed_beside_empty_ones_leave_room_below():
    estimates = study_report(study([1] * 30 + unjudged(420), empty=150)).estimates

    def beyond(p):
        variance = p * (1 - p) / 600 + (1 / 30 - 1 / 450) * p * (0.75 - p)
        return (0.75 - p) ** 2 - stats.norm.ppf(0.975) ** 2 * variance

    assert estimates.intervals["one"]["S@1"][0] == pytest.approx(optimize.brentq(beyond, 0, 0.75))
    for name, (low, high) in estimates.intervals["one"].items():
        assert low < estimates.systems["one"][name] < high
    same = next(pair for pair in estimates.comparisons if pair.measure == "S@5")
    assert (same.difference, same.p) == (0, 1)
    assert same.interval[0] < -0.08 < 0.08 < same.interval[1]


def test_the_estimate_runs_into_the_finished_report():
    kinds = [1, 1, 0.5, 0] * 100
    finished = study_report(study(kinds, kinds[::-1], empty=100))
    assert (finished.estimates, finished.lead) == (None, finished)
    assert "estimates" not in json.loads(render(finished, "json"))
    almost = study_report(study(kinds, [*kinds[:0:-1], None], empty=100)).estimates
    for name, interval in finished.intervals["one"].items():
        assert almost.intervals["one"][name] == pytest.approx(interval, abs=0.002)
    for ours, theirs in zip(almost.comparisons, finished.comparisons, strict=True):
        assert ours.interval == pytest.approx(theirs.interval, abs=0.005)


def test_the_photos_needed_are_the_finished_studys():
    kinds = [1, 1, 0.5, 0, 0.5] * 90
    needed = study_report(study(kinds, empty=150)).comparisons[0].photos_needed
    report = study_report(study(kinds[:30] + unjudged(420), empty=150))
    assert report.comparisons[0].photos_needed == pytest.approx(needed, rel=0.05)
    assert report.estimates.comparisons[0].photos_needed == report.comparisons[0].photos_needed


def test_a_topic_without_a_sample_is_named_and_bounded():
    report = study_report(study([1, 1, 0.5] * 10, unjudged(30), [1, 1, 0.5] * 10))
    [missing] = report.estimates.unsampled
    assert (missing.name, missing.total_photos) == ("topic 1", 30)
    assert missing.bounds["one"]["MRR"] == (0, 1)
    assert missing.bounds["one"]["P@5"] == pytest.approx((0, 0.4))
    low, high = report.estimates.intervals["one"]["MRR"]
    assert low < 50 / 90 < report.estimates.systems["one"]["MRR"] < 80 / 90 < high
    assert 'Nothing is judged yet in the topic "topic 1" (30 photos)' in report.alerts[0]
    assert "60 photos from 2 topics" in report.methods
    assert "3 topics" not in report.methods
    assert verdict(report).best == report.lead.beaten_by("one", "MRR") == []


def test_a_lead_that_the_missing_topic_cannot_undo_stands():
    found = verdict(study_report(study([1] * 60 + unjudged(140), unjudged(10))))
    assert (found.best, found.clear) == (["one"], True)
    assert found.answer.startswith("one has the highest estimated MRR")


def test_photos_that_are_finished_out_of_turn_stay_out_of_the_sample():
    # As after a late system, where the photos that got no new tag are finished at once.
    estimates = study_report(study([0, 0.5] * 15 + [None, None, 1] * 50)).estimates
    assert (estimates.photos, estimates.systems["one"]["MRR"]) == (30, 0.25)
    assert not estimates.assumes_random_imports


def test_a_photo_that_was_passed_on_neither_stops_the_sample_nor_leaves_it():
    kinds = [1, 0.5] * 40 + unjudged(200)
    report = study_report(study([None, None, *kinds]))
    assert (report.estimates.photos, report.estimates.unfinished_photos) == (80, 2)
    assert report.estimates.systems["one"]["MRR"] == pytest.approx(0.75)
    ends = [study_report(study([kind, kind, *kinds])).estimates for kind in (0, 1)]
    assert report.estimates.intervals["one"]["MRR"] == pytest.approx(
        (ends[0].intervals["one"]["MRR"][0], ends[1].intervals["one"]["MRR"][1])
    )


def test_imported_grades_count_as_a_sample_by_a_stated_assumption():
    report = study_report(study([None, None, None, 1, None, 0.5] * 15, imported=True))
    assert (report.estimates.photos, report.estimates.unfinished_photos) == (30, 0)
    assert "assume that the photos with imported grades are a random sample" in report.alerts[0]
    assert "assuming that those with imported grades are a random sample" in report.methods


def test_photos_that_wait_for_a_follow_up_are_in_the_sample():
    photos = [
        photo(f"{number:03}", f"a:{'GN'[number % 2]} b:N c:N d:N e:N" if number < 60 else "")
        for number in range(200)
    ]
    runs = {"one": {each.id: "a b c d e f" for each in photos}}
    report = study_report(pooled_study(photos, runs, economy=True))
    assert report.systems["one"]["S@5"] == 1
    assert (report.estimates.photos, report.estimates.systems["one"]["S@5"]) == (60, 0.5)
    assert report.estimates.bounds["one"]["MRR"] == pytest.approx((0.5, 0.5 + 1 / 12))


def test_there_are_estimates_while_every_photo_waits_for_a_follow_up():
    photos = [photo(f"{number:02}", "a:G b:N c:N d:N e:N f:N") for number in range(30)]
    ids = [each.id for each in photos]
    runs = {"one": dict.fromkeys(ids, "a b c"), "two": dict.fromkeys(ids, "b c d e f g")}
    report = study_report(pooled_study(photos, runs, economy=True))
    assert (report.photos, report.estimates.photos, verdict(report).clear) == (0, 30, True)
    row = next(csv.DictReader(render(report, "csv", table="comparisons").splitlines()))
    assert (row["a"], row["difference"], row["photos"]) == ("one", "", "0")
    assert float(row["estimate difference"]) == pytest.approx(11 / 12)
    for format in ("table", "latex", "html"):
        assert "0.083" in render(report, format, full=True)


@pytest.mark.parametrize("unjudged_tags", ["skip", "not-good"])
def test_first_votes_alone_give_an_estimate_with_a_warning_and_no_winner(unjudged_tags):
    draft = study([1] * 20 + unjudged(40), empty=20)
    for each in draft.photos:
        each.overlap = 2
    report = study_report(draft, unjudged=unjudged_tags)
    assert report.lead.systems["one"]["MRR"] == pytest.approx(60 / 80)
    assert report.lead.best("MRR") == report.lead.beaten_by("one", "MRR") == []
    assert verdict(report).answer.startswith("No system can be named best yet")
    assert "first votes alone" in report.alerts[0]


def test_one_judged_photo_among_empty_ones_gives_no_score():
    report = study_report(study([1, *unjudged(59)], empty=20))
    assert verdict(report).answer.startswith("There are no scores yet")
    assert "a grade on 1 of the 80 photos" in verdict(report).basis
    assert f"{1 / 21:.4f}" not in render(report, "table")
    found = json.loads(render(report, "json"))["estimates"]
    assert found["systems"]["one"]["MRR"] == {"value": None, "interval": None}


def test_the_judged_share_is_that_of_all_photos_now():
    report = study_report(study([1] * 20 + unjudged(60)), measures=["MRR", "Judged@2"])
    assert report.lead.systems["one"] == {"MRR": 1, "Judged@2": 0.25}


@pytest.mark.parametrize("seed", range(12))
def test_any_unfinished_study_has_sound_figures_and_warnings_that_suit_a_page(seed):
    draft = random_study(
        seed, photos=[4, 12, 40][seed % 3], judged=0.7, overlap=1 + seed % 2, economy=seed > 5
    )
    measures = ["MRR", "S@1", "P@10", "MAP", "nDCG@5", "bpref", "F1@5", "Judged@10"]
    options = ComparisonOptions(test="randomization", draws=10, baseline="b" if seed % 4 else None)
    report = study_report(draft, measures=measures, options=options)
    for format in ("json", "csv", "table", "latex"):
        assert render(report, format)
    assert all("on the command line" in warning for warning in report.warnings if "--" in warning)
    if report.estimated:
        for system, row in report.lead.intervals.items():
            for name, (low, high) in row.items():
                assert 0 <= low <= report.lead.systems[system][name] + 1e-12 <= high + 2e-12
                assert low < high <= 1
        for pair in report.lead.comparisons:
            low, high = pair.interval
            assert low < high
            assert low - 1e-12 <= pair.difference <= high + 1e-12
            assert pair.p >= 0.05 or not low < 0 < high


def test_the_intervals_cover_the_finished_scores():
    """A small run of the benchmark."""
    pool, setting = simulated_pool(600), SETTINGS["those three together"]
    for found in simulate(pool, setting, photos=300, replays=25).values():
        assert found.covered.mean() >= 0.93
        assert found.plainly_covered.mean() < 0.7
        assert np.median(found.widths) < 0.8
