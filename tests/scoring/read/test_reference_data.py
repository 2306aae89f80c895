"""Real files raise no false alarm, and a test split of HARRISON scores as it should."""

import json

import numpy as np
import pytest

from scoring import read_gold
from scoring.cli import main
from scoring.core.pairing import overlap_warning
from scoring.read.checks import check_pair
from scoring.read.given.hints import Hints
from scoring.read.judgments import read_judgments
from scoring.read.runs import read_runs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gold", "runs"),
    [
        ("trec_eval/qrels.test", "trec_eval/results.test"),
        ("robust03/robust03_qrels.txt", "robust03/runs/*"),
        ("corel5k/photos.csv", "corel5k-replay/*.json"),
        ("corel5k-replay/judgments.csv.gz", "corel5k-replay/predictions.csv.gz"),
        ("flickr-cars-runs/sum+.json", "flickr-cars-runs/*"),
        ("flickr-landmarks/photos.csv.gz", "none"),
        ("harrison/tag_list.txt", "none"),
    ],
)
def test_no_false_alarm(reference, gold, runs):
    wanted = read_gold(reference / gold)
    assert wanted.file_warnings == []
    for path in reference.glob(runs):
        [run] = read_runs(path, hints=(hints := Hints()))
        check_pair(wanted, run, hints)
        assert run.file_warnings + overlap_warning(wanted, run, None) == []


def test_judgments_raise_none_either(reference):
    assert read_judgments(reference / "trec_eval/qrels.test").warnings == []


@pytest.mark.slow
def test_a_matrix_for_some_of_harrisons_photos(reference, tmp_path, capsys):
    folder = reference / "harrison"
    photos = (folder / "data_list.txt").read_text().split()[::12]
    lines = (folder / "tag_list.txt").read_text().splitlines()[::12]
    (tmp_path / "test.txt").write_text("\n".join(photos))
    # The vocabulary starts with love, which every row ranks first.
    np.save(tmp_path / "run.npy", np.tile(-np.arange(997, dtype=np.float32), (len(photos), 1)))
    files = [folder / "tag_list.txt", tmp_path / "run.npy", "--photos", tmp_path / "test.txt"]
    flags = ["--vocabulary", folder / "vocab_index.txt", "--format", "json"]
    assert main(list(map(str, files + flags))) == 0
    report = json.loads(capsys.readouterr().out)
    share = np.mean(["love" in line.split() for line in lines])
    assert (report["photos"], report["warnings"]) == (len(photos), [])
    assert report["systems"]["run"]["precision@1"] == pytest.approx(share)
