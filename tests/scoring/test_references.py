"""The published answers for HARRISON, trec_eval's own tests and TREC Robust 2003."""

import csv
import json

import ir_measures
import pytest
import pytrec_eval

import scoring
from scoring.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::scoring.InputWarning")

CONSTANT = ["love", "friend", "beach", "family", "yellow"]
HARRISON = {"precision@1": 0.102678, "recall@5": 0.086626, "accuracy@5": 0.277573}
#: Our names for trec_eval's measures, without and with a cut-off.
WHOLE = {"recip_rank": "MRR", "map": "MAP", "ndcg": "nDCG", "bpref": "bpref"}
CUT = {"P": "P", "success": "S", "recall": "recall", "map_cut": "MAP", "ndcg_cut": "nDCG"}


def score(capsys, *arguments):
    assert main([*map(str, arguments), "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_harrison_files_read_as_they_are(reference, tmp_path, capsys):
    (tmp_path / "constant.txt").write_text((" ".join(CONSTANT) + "\n") * 57_383)
    report = score(capsys, reference / "harrison/tag_list.txt", tmp_path / "constant.txt")
    assert (report["photos"], report["warnings"]) == (57_383, [])
    assert {name: report["systems"]["constant"][name] for name in HARRISON} == pytest.approx(
        HARRISON, abs=5e-7
    )


def test_harrison_from_python(reference):
    gold = scoring.read_gold(
        reference / "harrison/tag_list.txt", ids=reference / "harrison/data_list.txt"
    )
    assert len(frozenset().union(*gold.values())) == 997
    scores = scoring.evaluate(gold=gold, run=dict.fromkeys(gold, CONSTANT), measures=HARRISON)
    assert scores == pytest.approx(HARRISON, abs=5e-7)


@pytest.mark.parametrize(
    ("qrels", "run", "output", "flags"),
    [
        ("qrels.test", "results.test", "out.test.aq", []),
        ("qrels.test.with-comments", "results.test", "out.test.aq", []),
        ("qrels.test", "results.trunc", "out.test.aqc", []),
        ("qrels.rel_level", "results.test", "out.test.aql", ["--min-grade", "2"]),
    ],
)
def test_trec_eval_per_query(reference, capsys, qrels, run, output, flags):
    folder, expected = reference / "trec_eval", {}
    for name, query, value in map(str.split, (folder / output).read_text().splitlines()):
        kind, _, k = name.rpartition("_")
        if name in WHOLE or kind in CUT:
            expected[WHOLE.get(name) or f"{CUT[kind]}@{k}", query] = value
    measures = sorted({measure for measure, _ in expected})
    report = score(
        capsys, folder / qrels, folder / run, "--per-photo", "-m", ",".join(measures), *flags
    )
    rows = [*report["per_photo"], {"photo_id": "all", **report["systems"]["STANDARD"]}]
    assert len(measures) == 43
    assert {
        (measure, row["photo_id"]): f"{row[measure]:.4f}" for row in rows for measure in measures
    } == expected


@pytest.mark.slow
def test_all_robust03_runs(reference):
    folder = reference / "robust03"
    gold = scoring.read_gold(folder / "robust03_qrels.txt")
    rows = list(
        csv.reader((folder / "expected-trec_eval.tsv").read_text().splitlines(), delimiter="\t")
    )[1:]
    assert len(rows) == 17
    for name, *expected in rows:
        run = scoring.read_run(folder / "runs" / name)
        scores = scoring.evaluate(
            gold=gold, run=run, measures=["MRR", "S@1", "S@5", "P@5", "P@10", "MRR@10"]
        )
        assert [f"{value:.4f}" for value in scores.values()] == expected, name


@pytest.mark.slow
def test_robust03_per_topic_as_pytrec_eval_and_ir_measures(reference):
    folder = reference / "robust03"
    gold = scoring.read_gold(folder / "robust03_qrels.txt")
    qrels = pytrec_eval.parse_qrel((folder / "robust03_qrels.txt").read_text().splitlines())
    names = {"MAP": "map", "nDCG@10": "ndcg_cut_10", "bpref": "bpref", "F1@10": "set_F"}
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()))
    for path in sorted((folder / "runs").iterdir()):
        run = scoring.read_run(path)
        # By rank, since pytrec_eval rounds scores and so makes ties of its own.
        whole, top = (
            {topic: {tag: -rank for rank, tag in enumerate(run[topic][:k])} for topic in run}
            for k in (None, 10)
        )
        found = scoring.evaluate(gold=gold, run=run, measures=[*names, "Judged@10"]).per_photo
        expected = evaluator.evaluate(whole)
        for topic, row in evaluator.evaluate(top).items():
            expected[topic]["set_F"] = row["set_F"]
        for row in ir_measures.iter_calc([ir_measures.Judged @ 10], qrels, top):
            expected[row.query_id]["judged"] = row.value
        for ours, theirs in (names | {"Judged@10": "judged"}).items():
            assert found[ours] == pytest.approx([expected[topic][theirs] for topic in gold]), path


def test_the_four_formats_of_the_car_runs_pool_to_682_tags(reference):
    runs = [scoring.read_run(path) for path in (reference / "flickr-cars-runs").iterdir()]
    assert {run.name for run in runs} == {"sum", "sum+", "vote", "vote+"}
    assert (
        len({(photo, tag) for run in runs for photo, tags in run.items() for tag in tags[:10]})
        == 682
    )
