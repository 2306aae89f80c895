"""Bounds, held to every way in which the missing grades could turn out."""

import copy
import csv
import json
from itertools import product

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.cli import main
from scoring.core.grades import Grade
from scoring.core.votes import Vote
from tests.studies import Exporter, photo, pooled_study, random_study, study_report

pytestmark = pytest.mark.filterwarnings("ignore::scoring.InputWarning")

SHARP = ["MRR", "S@2", "P@2", "F1@2", "F1@4"]
SAFE = ["MAP", "MAP@2", "nDCG@2", "nDCG", "bpref", "Judged@2"]
SCALE = [Grade.NOT_GOOD, Grade.GOOD, Grade.VERY_GOOD]
rankings = st.lists(st.sampled_from("abcde"), min_size=1, max_size=4)


def assert_bounds(bounds, outcomes, sharp):
    for name, (low, high) in bounds.items():
        values = [outcome[name] for outcome in outcomes]
        assert 0 <= low <= min(values) + 1e-9, name
        assert 1 >= high >= max(values) - 1e-9, name
        if name in sharp:
            assert (low, high) == pytest.approx((min(values), max(values))), name


@pytest.fixture
def score(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(labels, runs, *flags, format="json"):
        lines = [f"{id} 0 {tag} {n}\n" for id, row in labels.items() for tag, n in row.items()]
        (tmp_path / "gold.qrels").write_text("".join(lines))
        for name, ranked in runs.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(ranked))
        files = [f"{name}.json" for name in runs]
        assert main(["gold.qrels", *files, "--format", format, *flags]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if format == "json" else out

    return run


def test_a_runs_bounds_hold_whatever_its_unlabelled_tags_are(score):
    @settings(max_examples=60)
    @given(st.dictionaries(st.sampled_from("abcde"), st.integers(-1, 2)), rankings)
    def check(labels, ranking):
        labels |= {"bad": 0, "best": 2}
        for k, names in {2: ["recall@2", "F1@2", "nDCG@2"], 4: ["MRR", "MAP", "bpref"]}.items():
            unjudged = sorted(set(ranking[:k]) - labels.keys())
            outcomes = [
                scoring.evaluate(
                    gold={"p": labels | dict(zip(unjudged, given, strict=True))},
                    run={"p": ranking},
                    measures=names,
                )
                for given in product(range(3), repeat=len(unjudged))
            ]
            report = score({"p": labels}, {"new": {"p": ranking}}, "-m", ",".join(names))
            assert_bounds(report["bounds"]["new"], outcomes, ["recall@2", "F1@2", "MRR"])

    check()


@settings(max_examples=40)
@given(rankings, rankings, st.dictionaries(st.sampled_from("abcde"), st.sampled_from("VGND")))
def test_a_studys_bounds_hold_whatever_grades_come(first, second, grades):
    pool = sorted({*first, *second})
    given = " ".join(f"{tag}:{grades[tag]}" for tag in pool if tag in grades)
    study = pooled_study([photo("p", given)], {"one": {"p": first}, "two": {"p": second}})
    labels = {tag: {"V": 2, "G": 1}.get(grades[tag], 0) for tag in pool if tag in grades}
    unjudged = [tag for tag in pool if tag not in grades]
    outcomes = [
        scoring.evaluate(
            gold={"p": labels | dict(zip(unjudged, rest, strict=True))},
            run={"p": first},
            measures=SHARP + SAFE,
        )
        for rest in product(range(3), repeat=len(unjudged))
    ]
    # The other system's tags are in the gold set, whether or not it is compared.
    report = study_report(study, systems=["one"], measures=SHARP + SAFE)
    assert_bounds(report.bounds["one"], outcomes, SHARP if unjudged else SHARP + SAFE)


def test_a_tag_that_is_sure_to_be_good_may_still_become_very_good():
    study = pooled_study([photo("p", "a:GGG b:VG")], {"one": {"p": "a b"}}, overlap=3)
    outcomes = []
    for grade in SCALE:
        finished = copy.deepcopy(study)
        finished.photos[0].votes["b"].append(Vote("assessor-3", grade))
        outcomes.append(study_report(finished, measures=["nDCG", "MAP"]).systems["one"])
    assert outcomes[0]["nDCG"] != outcomes[2]["nDCG"]
    assert_bounds(study_report(study, measures=["nDCG", "MAP"]).bounds["one"], outcomes, ["MAP"])


def test_a_studys_measures_are_trec_evals_on_its_graded_qrels():
    study = random_study(3, overlap=2)
    names = {"MAP": "map", "nDCG@5": "ndcg_cut_5", "bpref": "bpref"}
    report, export = study_report(study, measures=list(names)), Exporter(study)
    qrels = "".join(export.qrels(graded=True).files["qrels.txt"]).splitlines()
    evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), set(names.values()))
    for name, run in export.runs().files.items():
        rows = evaluator.evaluate(pytrec_eval.parse_run("".join(run).splitlines())).values()
        expected = {ours: sum(row[theirs] for row in rows) / 30 for ours, theirs in names.items()}
        assert report.systems[name[0]] == pytest.approx(expected)
    assert any("good tags are those in its pool" in warning for warning in report.remarks)
    assert "gold set was the good tags in its pool" in report.methods


PHOTOS = [f"p{number}" for number in range(30)]
LABELS = {id: {"sea": 1, "sun": n % 2, "car": 0} for n, id in enumerate(PHOTOS)}
POOLED = dict.fromkeys(PHOTOS, ("sun", "sea"))


def test_a_run_that_was_not_pooled_is_not_called_the_loser(score):
    runs = {"pooled": POOLED, "new": dict.fromkeys(PHOTOS, ("ocean", "waves", "car", "sea"))}
    report = score(LABELS, runs, "-m", "MRR, S@1")
    assert report["systems"] == {
        "pooled": {"MRR": 0.75, "S@1": 0.5},
        "new": {"MRR": 0.25, "S@1": 0},
    }
    assert report["judged"] == {"pooled": {"MRR": 1, "S@1": 1}, "new": {"MRR": 0.5, "S@1": 0}}
    assert report["bounds"]["new"] == {"MRR": [0.25, 1], "S@1": [0, 1]}
    assert [(pair["p"] < 0.001, pair["order_open"]) for pair in report["comparisons"]] == [
        (True, True)
    ] * 2
    assert (report["verdict"]["best"], report["verdict"]["clear"]) == ([], False)
    assert "never judged: 50.0% in new" in report["warnings"][0]
    shares = score(LABELS, runs, "-m", "Judged@4")
    assert (shares["comparisons"][0]["difference"], shares["verdict"]["best"]) == (0.5, [])
    assert not shares["comparisons"][0]["order_open"]
    rows = list(csv.DictReader(score(LABELS, runs, "-m", "MRR", format="csv").splitlines()))
    assert (rows[1]["MRR highest"], rows[1]["MRR judged"]) == ("1.0", "0.5")
    for format in ("table", "html"):
        assert "No system can be named best" in score(LABELS, runs, format=format)


def test_unjudged_tags_that_cannot_change_the_order_leave_a_winner(score):
    runs = {"pooled": POOLED, "new": dict.fromkeys(PHOTOS, ("car", "ocean"))}
    report = score(LABELS, runs, "-m", "MRR")
    assert report["bounds"]["new"] == {"MRR": [0, 0.5]}
    assert (report["verdict"]["best"], report["verdict"]["clear"]) == (["pooled"], True)


@pytest.mark.parametrize("measures", ["recall@2", "recall@2, bpref"])
def test_another_runs_unjudged_tags_can_lower_a_runs_recall(score, measures):
    runs = {"pooled": POOLED, "new": dict.fromkeys(PHOTOS, ("car", "ocean"))}
    report = score(LABELS, runs, "-m", measures)
    assert report["bounds"]["pooled"]["recall@2"] == pytest.approx([(1 / 2 + 2 / 3) / 2, 1])
    assert report["judged"]["pooled"]["recall@2"] == 1


def test_complete_qrels_and_lists_of_good_tags_bring_no_warning(score):
    runs = {"pooled": POOLED, "other": dict.fromkeys(PHOTOS, ("car", "sea"))}
    report = score(LABELS, runs, "-m", "MRR, recall@5, MAP")
    assert (report["warnings"], report["verdict"]["best"]) == ([], ["pooled"])
    assert "lowest" not in score(LABELS, runs, format="csv")

    only_good = {id: {"sea": 1} for id in PHOTOS}
    report = score(only_good, runs, "-m", "MRR")
    assert (report["warnings"], "bounds" in report) == ([], False)
    assert "lists only good tags" in score(only_good, runs, "-m", "bpref")["warnings"][0]
