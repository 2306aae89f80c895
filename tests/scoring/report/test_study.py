import copy
import csv
import random

import numpy as np
import pytest
from scipy import stats

from scoring.core.grades import Grade
from scoring.core.votes import Vote
from scoring.errors import InputError
from scoring.report.browse import browse
from scoring.report.formats import render
from scoring.report.options import ComparisonOptions
from tests.studies import (
    Exporter,
    StudyRun,
    photo,
    pooled_study,
    random_study,
    robust03,
    select,
    study_report,
    trec_eval,
)

NOT_GOOD = Vote("nist", Grade.NOT_GOOD)


def said(report):
    return "\n".join(report.warnings)


def test_robust03_gives_trec_evals_scores_and_the_default_keeps_59_topics(reference):
    data, grades = robust03(reference)
    for topic in data.photos:
        topic.votes = {
            tag: [grades[topic.id, tag]] for tag in topic.pool if (topic.id, tag) in grades
        }
    whole, kept = study_report(data, unjudged="not-good"), study_report(data)

    with (reference / "robust03" / "expected-trec_eval.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            expected = [
                float(row[name]) for name in ("recip_rank_top10", "success_1", "success_5", "P_5")
            ]
            assert list(whole.systems[row["run"]].values()) == pytest.approx(expected, abs=5.1e-5)
            assert whole.curves["P@k"][row["run"]][9] == pytest.approx(
                float(row["P_10"]), abs=5.1e-5
            )
    assert (whole.photos, kept.photos, whole.provisional, kept.provisional) == (100, 59, True, True)
    assert (sum(whole.study.grades.values()), whole.study.grades["unjudged"]) == (6107, 243)
    assert (0.514, 0.607) in [
        (round(whole.systems[s]["P@5"], 3), round(kept.systems[s]["P@5"], 3)) for s in kept.systems
    ]
    assert kept.bounds == whole.bounds
    assert "59 of 100 photos" in said(kept)


def judge_economically(data, grade):
    """Ask for what is needed until nothing is, and return the number of judgments."""
    for each in data.photos:
        rankings = [run.rankings.get(each.id, ()) for run in data.runs]
        for _round in range(2):
            each.votes |= {
                tag: grade(each.id, tag) for tag in each.asked_tags(rankings, economy=True)
            }
    return sum(len(each.votes) for each in data.photos)


def test_economy_judging_gives_the_same_numbers_on_robust03_from_fewer_judgments(reference):
    full, grades = robust03(reference)
    for topic in full.photos:
        topic.votes = {tag: [grades.get((topic.id, tag), NOT_GOOD)] for tag in topic.pool}
    cheap, _ = robust03(reference, economy=True)

    assert (
        judge_economically(cheap, lambda topic, tag: [grades.get((topic, tag), NOT_GOOD)]) <= 4250
    )

    expected, report = study_report(full), study_report(cheap)
    assert (report.photos, report.provisional, report.shows_bounds) == (100, False, False)
    assert (report.systems, report.comparisons) == (expected.systems, expected.comparisons)
    assert "Only the tags that can change" in report.methods
    export = Exporter(cheap, unjudged="skip")
    assert "understate deeper measures" in " ".join(export.qrels().warnings)
    for run, scores in zip(export.runs().files.values(), expected.systems.values(), strict=True):
        found = trec_eval("".join(export.qrels().files["qrels.txt"]), "".join(run))
        assert {name: np.mean(values) for name, values in found.items()} == pytest.approx(
            scores, abs=1e-9
        )


@pytest.mark.parametrize("seed", range(3))
def test_economy_judging_bounds_what_it_cannot_know(seed):
    full, cheap = random_study(seed), random_study(seed, judged=0, economy=True)
    votes = {each.id: each.votes for each in full.photos}
    for each in cheap.photos:
        each.votes = {}
    judge_economically(cheap, lambda id, tag: votes[id][tag])
    truth, report = (study_report(data, measures=["MRR", "P@10"]) for data in (full, cheap))

    assert report.shows_bounds and not report.provisional
    assert "Economy judging skipped" in said(report)
    for system, row in truth.systems.items():
        assert report.bounds[system]["MRR"] == (row["MRR"], row["MRR"])
        assert report.bounds[system]["P@10"][0] <= row["P@10"] < report.bounds[system]["P@10"][1]
        assert report.study.curves_highest["P@k"][system][9] == report.bounds[system]["P@10"][1]
        assert report.study.curves_highest["S@k"][system] == truth.curves["S@k"][system]
        for rule, variant in report.study.sensitivity.items():
            for name, value in truth.study.sensitivity[rule].systems[system].items():
                assert variant.systems[system][name] <= value <= variant.highest[system][name]


def test_an_adjudication_reopens_a_photo_under_economy_judging():
    data = pooled_study(
        [photo("1", "a:G b:N c:N d:N e:N")], {"run": {"1": "a b c d e f"}}, economy=True
    )
    assert (study_report(data).photos, study_report(data).provisional) == (1, False)
    data.photos[0].adjudications["a"] = NOT_GOOD
    report = study_report(data)
    assert (report.photos, report.provisional, report.bounds["run"]["MRR"]) == (0, True, (0, 1 / 6))


@pytest.mark.parametrize("overlap", [1, 2, 3])
def test_however_judging_ends_the_scores_lie_within_the_bounds(overlap):
    data = random_study(overlap, judged=0.4, overlap=overlap)
    bounds, rng = study_report(data).bounds, random.Random(0)
    for scale in ([Grade.NOT_GOOD], [Grade.GOOD], list(Grade)):
        ended = copy.deepcopy(data)
        for each in ended.photos:
            for tag in each.pool:
                votes = each.votes.setdefault(tag, [])
                votes += [Vote(f"late-{n}", rng.choice(scale)) for n in range(overlap - len(votes))]
        final = study_report(ended)
        assert not final.provisional
        for system, row in final.systems.items():
            for name, value in row.items():
                low, high = bounds[system][name]
                assert low <= value <= high
                if len(scale) == 1 and (overlap == 1 or scale == [Grade.NOT_GOOD]):
                    assert value == (high if scale == [Grade.GOOD] else low)


def test_one_vote_of_two_is_judged_but_provisional():
    report = study_report(pooled_study([photo("1", "a:G")], {"run": {"1": "a"}}, overlap=2))
    assert (report.systems["run"]["MRR"], report.provisional, report.bounds["run"]["MRR"]) == (
        1,
        True,
        (0, 1),
    )


def test_a_photo_without_tags_is_no_score_of_zero_before_judging_starts():
    data = pooled_study(
        [photo("1", gold_tags=["sea"]), photo("2")], {"a": {"1": "sea"}, "b": {"1": "sun"}}
    )
    for run in data.runs:
        run.pooled = False
    report = study_report(data)
    assert (report.photos, report.systems["a"]["MRR"], report.comparisons) == (0, None, [])
    assert report.study.exact_match.systems["a"] == {
        "precision@1": 1,
        "recall@5": 1,
        "accuracy@5": 1,
    }


@pytest.mark.parametrize("baseline", [None, "b"])
def test_intervals_and_tests_match_scipy_on_trec_evals_per_photo_values(baseline):
    data = random_study(1, photos=80)
    report, export = (
        study_report(data, options=ComparisonOptions(baseline=baseline)),
        Exporter(data),
    )
    qrels = "".join(export.qrels().files["qrels.txt"])
    values = {name[0]: trec_eval(qrels, "".join(run)) for name, run in export.runs().files.items()}

    assert [c.a + c.b for c in report.comparisons] == (
        ["ab", "cb"] if baseline else ["ab", "ac", "bc"]
    ) * 4
    for pair in report.comparisons:
        a, b = np.array(values[pair.a][pair.measure]), np.array(values[pair.b][pair.measure])
        test = stats.ttest_rel(a, b)
        assert (pair.difference, pair.p) == pytest.approx((np.mean(a - b), test.pvalue))
        assert pair.interval == pytest.approx(tuple(test.confidence_interval()))
        assert (pair.wins, pair.ties, pair.losses) == (sum(a > b), sum(a == b), sum(a < b))
        if pair.measure.startswith("S@"):
            interval = stats.binomtest(int(sum(a)), len(a)).proportion_ci(method="wilson")
        else:
            interval = stats.ttest_1samp(a, 0).confidence_interval()
        assert report.intervals[pair.a][pair.measure] == pytest.approx(tuple(interval))
        family = sorted(other.p for other in report.comparisons if other.measure == pair.measure)
        steps = [p * (len(family) - place) for place, p in enumerate(family) if p <= pair.p]
        assert pair.p_adjusted == pytest.approx(min(1, max(steps)))


def test_identical_systems_and_tiny_samples():
    photos = [photo(id, "a:G b:N") for id in "12"]
    runs = {
        "one": dict.fromkeys("12", "a b"),
        "same": dict.fromkeys("12", "a b"),
        "worse": dict.fromkeys("12", "b a"),
    }
    for test in ("t", "randomization"):
        report = study_report(pooled_study(photos, runs), options=ComparisonOptions(test=test))
        same, worse = report.comparisons[:2]
        assert (same.difference, same.p, same.ties) == (0, 1, 2)
        differing = stats.binomtest(0, 2).proportion_ci(method="wilson").high
        assert same.interval == pytest.approx((-differing, differing))
        assert (worse.difference, worse.p, worse.interval, worse.photos_needed) == (
            0.5,
            0.5,
            None,
            None,
        )
        assert "only 2 photos" in said(report)
        alone = study_report(pooled_study(photos[:1], runs), options=ComparisonOptions(test=test))
        assert {pair.p for pair in alone.comparisons} == {1}
        assert alone.intervals["one"]["MRR"] is None


@pytest.mark.parametrize(("draws", "warned"), [(59, True), (60, False)])
def test_too_few_draws_for_three_comparisons(draws, warned):
    report = study_report(
        random_study(), options=ComparisonOptions(test="randomization", draws=draws)
    )
    assert ("Too few draws" in said(report)) == warned


def test_the_order_of_storage_changes_nothing():
    data, options = (
        random_study(judged=0.8, overlap=2),
        ComparisonOptions(test="randomization", seed=3),
    )
    for place, each in enumerate(data.photos):
        each.position = place
    before = render(study_report(data, options=options), "json")
    data.photos.reverse()
    data.runs.reverse()
    assert render(study_report(data, options=options), "json") == before


@pytest.fixture
def small():
    """Small enough to work out on paper."""
    photos = [
        photo(
            "1", "sea:V sun:G car:N fog:D sky:GN", tags=["sea"], gold_tags=["sun"], topic="coast"
        ),
        photo("2", "car:N bus:G", gold_tags=["road", "car"], topic="city"),
    ]
    runs = {"a": {"1": "fog sky sun sea", "2": "car bus"}, "b": {"1": "sea car", "2": "car"}}
    return pooled_study(photos, runs)


def test_scores_under_other_rules_and_without_the_system_in_the_pool(small):
    report = study_report(small)
    assert report.systems["a"]["MRR"] == (1 / 3 + 1 / 2) / 2
    assert {
        rule: variant.systems["a"]["MRR"] for rule, variant in report.study.sensitivity.items()
    } == {
        "very_good_only": 1 / 4 / 2,
        "dont_know_left_out": 1 / 2,
        "disputed_as_good": 1 / 2,
    }
    assert "If disputed tags count as good" in render(report, "table", full=True)
    assert [row["MRR"] for row in report.study.reusability.values()] == [1 / 4 / 2, 1 / 2]
    assert (
        study_report(small, systems=["a"]).study.reusability["a"] == report.study.reusability["a"]
    )


def test_counts_classes_topics_and_wrong_tags(small):
    study = study_report(small).study
    assert study.grades == {
        "very_good": 1,
        "good": 2,
        "not_good": 2,
        "dont_know": 1,
        "disputed": 1,
        "unjudged": 0,
    }
    assert study.votes == {"very_good": 1, "good": 3, "not_good": 3, "dont_know": 1}
    assert [(g.name, g.photos, g.systems["b"]["MRR"]) for g in study.by_class] == [
        ("I", 1, 1),
        ("II", 1, 0),
    ]
    assert [(g.name, g.systems["a"]["P@5"]) for g in study.by_topic] == [
        ("city", 0.2),
        ("coast", 0.4),
    ]
    assert [(row.tag, row.wrong, row.judged) for row in study.wrong_tags["b"]] == [("car", 2, 2)]


def test_what_exact_match_misses(small):
    match = study_report(small).study.exact_match
    assert (match.against, match.zero_by_design) == ("gold_tags", [])
    assert match.systems["a"] == {"precision@1": 0.5, "recall@5": 0.75, "accuracy@5": 1}
    assert (match.missed.good, match.missed.missed, match.missed_by_system["b"].share) == (3, 2, 1)
    assert [(row.photo_id, row.tag) for row in match.examples] == [("1", "sea"), ("2", "bus")]
    assert match.kendall_tau["recall@5"] == {"MRR": -1, "S@1": -1, "S@5": 1, "P@5": 1}
    assert match.kendall_tau["precision@1"]["MRR"] is None

    del small.photos[1].votes["bus"]
    match = study_report(small).study.exact_match
    assert (match.photos, match.judged_photos, match.systems["b"]["precision@1"]) == (2, 1, 0.5)
    assert (match.judged_systems["b"]["precision@1"], match.judged_systems["b"]["S@1"]) == (0, 1)


def test_exact_match_is_zero_by_design_where_no_own_tag_is_repeated():
    report = study_report(pooled_study([photo("1", "sun:G", tags=["sea"])], {"a": {"1": "sun"}}))
    assert (report.study.exact_match.against, report.study.exact_match.zero_by_design) == (
        "tags",
        ["a"],
    )
    text = " ".join(render(report, "table", full=True).split())
    assert "0 by design" in text and "hold out" in text


def test_a_clean_study_has_no_warning():
    photos = [photo(str(n), "a:G b:N c:N d:N e:N", tags=["own"]) for n in range(20)]
    ids = [each.id for each in photos]
    runs = {"x": dict.fromkeys(ids, "a b c d e"), "y": dict.fromkeys(ids, "e d c b a")}
    assert study_report(pooled_study(photos, runs)).warnings == []


def test_warnings_about_rankings(small):
    small.photos.append(photo("3"))
    small.runs[1].rankings["1"] = ["sea", "sea", "#Sun"]
    small.runs.append(StudyRun("late", {}, pooled=False))
    report = study_report(small, unjudged="not-good")
    assert list(report.systems) == ["a", "b"]
    for words in [
        '"a" scores 0 on 1 photo that it lacks: "3"',
        '"b" repeats a tag on 1 photo: "1"',
        "No system proposed a tag for 1 photo",
        '"b" 33.3%, "a" 16.7%. A study can be set to drop',
        '"#Sun" and "sun"',
        "--normalize hashtag",
        "tied on 1 tag",
        'not pooled yet: "late"',
        "P@5 and precision@5 differ, since some lists are short or repeat a tag: "
        '"a" 0.2000 against 0.3333',
    ]:
        assert words in said(report)


def test_sources_of_grades_are_flagged_and_the_methods_name_nobody(small):
    small.photos[1].votes["bus"] = [Vote("assessor-9", Grade.GOOD, imported=True, simulated=True)]
    small.unblinded, small.excluded = ["assessor-2"], ["assessor-3"]
    report = study_report(small)
    for words in [
        "not given by people: 1 of 8",
        "blind: 1 of 8",
        'role of "assessor-2"',
        '"assessor-3" are left out',
    ]:
        assert words in said(report)
    for words in [
        "2 systems (a and b) on 2 photos",
        "depth 10",
        "3 assessors gave 8 grades",
        "simulated",
    ]:
        assert words in report.methods
    assert "assessor-" not in report.methods


def test_a_tuned_run_is_described_and_warned_of_on_its_training_photos():
    data = random_study()
    data.runs[0].provenance = {
        "strategy": "vote+",
        "parameters": {"m": 25, "ks": 9.0},
        "corpus": "corpus.csv (9 tagged photos)",
        "tuned_on": "train",
    }
    assert "15 training photos" in said(study_report(data))
    report = study_report(data, split="test")
    assert "training" not in said(report)
    assert (
        "vote+ strategy (m = 25, ks = 9) on corpus.csv (9 tagged photos), "
        "and was tuned on the train" in report.methods
    )


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"split": "dev"}, 'no split "dev". Its splits are "test", "train"'),
        ({"systems": ["z"]}, 'no system "z". Its systems are "a", "b", "c"'),
        ({"unjudged": "zero"}, "Use skip or not-good"),
        ({"measures": ["recall@5"]}, "exact-match measure"),
        ({"options": ComparisonOptions(baseline="z")}, 'baseline "z" is not among'),
    ],
)
def test_a_wrong_choice_names_the_right_ones(choice, message):
    with pytest.raises(InputError, match=message):
        study_report(random_study(), **choice)


@pytest.mark.parametrize(
    "wrong", [{"draws": 0}, {"draws": 10**9}, {"seed": -1}, {"detect": np.nan}, {"test": "z"}]
)
def test_options_out_of_range_are_refused(wrong):
    with pytest.raises(InputError):
        ComparisonOptions(**wrong)


def test_browsing_sorts_by_difference_with_unfinished_photos_last(small):
    small.photos.insert(0, photo("0"))
    small.runs[0].rankings["0"] = ["new", "new"]
    rows = browse(select(small), a="a", b="b")
    assert [(row.id, row.difference) for row in rows] == [
        ("2", 0.5),
        ("1", pytest.approx(-2 / 3)),
        ("0", None),
    ]
    assert rows[1].ranked["b"] == [("sea", "very_good", True), ("car", "not_good", False)]
    assert [tag.state for tag in rows[2].ranked["a"]] == ["unjudged", "repeat"]
