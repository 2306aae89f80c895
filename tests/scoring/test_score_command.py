import csv
import json
import os
import subprocess
import sys

import pytest

from scoring.cli import main
from scoring.core.measures import FLICKR, HARRISON
from tests.studies import Exporter, random_study, study_report


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.qrels").write_text("=1 0 sea 1\n=1 0 sun 2\n海 0 sky 1\n", "utf-8")
    (tmp_path / "a.json").write_text('{"=1": ["sea", "sun"], "海": ["x", "sky"]}', "utf-8")
    (tmp_path / "b.csv").write_text("photo_id,tag\n=1,Sea\n=1,sun\n")


@pytest.fixture
def score(capsys):
    def run(*arguments, status=0):
        assert main(list(arguments)) == status
        return capsys.readouterr()

    return run


def test_several_runs_give_one_table_of_the_seven_measures(score):
    out, err = score("gold.qrels", "a.json", "b.csv")
    rows = [line.split() for line in out.splitlines()]
    assert ["System", *FLICKR, *HARRISON] in rows
    assert ["a", "0.7500", "0.5000", "1.0000", "0.3000", "50.00%", "100.00%", "100.00%"] in rows
    assert ["b", "0.2500", "0.0000", "0.5000", "0.1000", "0.00%", "25.00%", "50.00%"] in rows
    assert 'Warning: b lacks 1 photo ("海")' in err
    assert "--normalize hashtag" in err
    assert "P@5 and precision@5 differ" in err


def test_json_has_the_shape_of_a_report(score):
    report = json.loads(score("gold.qrels", "-m", "MRR", "a.json", "b.csv", "--format", "json").out)
    assert (report["photos"], report["depth"], report["provisional"]) == (2, None, False)
    assert report["systems"] == {"a": {"MRR": 0.75}, "b": {"MRR": 0.25}}
    assert [(row["a"], row["b"], row["difference"]) for row in report["comparisons"]] == [
        ("a", "b", 0.5)
    ]
    assert any("lacks 1 photo" in warning for warning in report["warnings"])


@pytest.mark.parametrize(
    ("flags", "mrr"), [([], 0.25), (["--normalize", "hashtag"], 0.5), (["--min-grade", "3"], 0)]
)
def test_options_that_change_the_scores(score, flags, mrr):
    (row,) = csv.DictReader(
        score("gold.qrels", "b.csv", "--format", "csv", *flags).out.splitlines()
    )
    assert (row["system"], float(row["MRR"])) == ("b", mrr)


def test_per_photo_rows(score):
    arguments = (
        "gold.qrels",
        "a.json",
        "b.csv",
        "--per-photo",
        "-m",
        "MRR",
        "-m",
        "recall@1",
        "--format",
    )
    assert score(*arguments, "csv").out.splitlines() == [
        "system,photo_id,MRR,recall@1",
        "a,'=1,1.0,0.5",
        "a,海,0.5,0.0",
        "b,'=1,0.5,0.0",
        "b,海,0.0,0.0",
    ]
    rows = json.loads(score(*arguments, "json").out)["per_photo"]
    assert (len(rows), rows[0]) == (4, {"system": "a", "photo_id": "=1", "MRR": 1, "recall@1": 0.5})
    assert score(*arguments, "table").out.splitlines()[1].split() == ["a", "=1", "1.0000", "50.00%"]


def test_a_long_per_photo_table_has_one_header_and_straight_columns(score, tmp_path):
    photos = [*map(str, range(2500)), "a-late-and-very-long-id"]
    (tmp_path / "long.qrels").write_text("".join(f"{photo} 0 sea 1\n" for photo in photos))
    (tmp_path / "long.run").write_text("0 Q0 sea 1 1 s\n")
    lines = score("long.qrels", "long.run", "--per-photo").out.splitlines()
    assert [line.split()[1] for line in lines] == ["Photo", *photos]
    assert len(set(map(len, lines))) == 1


def test_runs_with_one_name_are_both_scored(score, tmp_path):
    (tmp_path / "a.csv").write_text("photo_id,tag\n=1,x\n")
    report = json.loads(score("gold.qrels", "a.json", "a.csv", "-m", "S@1", "--format", "json").out)
    assert report["systems"] == {"a": {"S@1": 0.5}, "a (a.csv)": {"S@1": 0}}


def test_patterns_that_the_shell_left(score):
    assert score("*.qrels", "*.json", "?.csv") == score("gold.qrels", "a.json", "b.csv")


def test_one_line_per_photo(score, tmp_path):
    for name, text in {
        "ids": "p\nq\n",
        "tags": "new york/sea\nsun\n",
        "mine": "new york\nsea/sun\n",
    }.items():
        (tmp_path / name).write_text(text)
    out, err = score("tags", "mine", "--ids", "ids", "--tag-separator", "/", "--format", "json")
    assert json.loads(out)["systems"]["mine"]["recall@5"] == 0.75
    assert 'Note: mine: the tags are split at "/"' in err
    assert "ids was not used" in score("gold.qrels", "a.json", "--ids", "ids").err


@pytest.mark.slow
def test_formats_for_papers(score, tmp_path):
    assert "\\toprule" in score("gold.qrels", "a.json", "b.csv", "--format", "latex").out
    assert (
        "<svg"
        in score("gold.qrels", "a.json", "-m", "MRR", "--format", "html", "--figures", "out").out
    )
    assert (tmp_path / "out" / "scores.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.json", "gold.qrels"], "gold.qrels, line 1: this is a qrels file"),
        (["gold.qrels", "a.json", "absent"], "absent: there is no such file"),
        (["gold.qrels", "*.run"], "*.run: no file matches"),
        (["?.*", "a.json"], '?.*: this matches several files ("a.json", "b.csv")'),
        (["gold.qrels", "a.json", "-m", "ERR"], '"ERR" is not a measure'),
        (["gold.qrels", "a.json", "--baseline", "c"], 'The baseline "c" is not among'),
    ],
)
def test_bad_input_prints_one_message_and_no_result(score, arguments, message):
    out, err = score(*arguments, status=1)
    assert (out, err.count("\n"), err.startswith(message)) == ("", 1, True)


def test_output_is_utf8_whatever_the_locale():
    code = "from judging.cli import main; main()"
    command = [sys.executable, "-c", code, "score", "gold.qrels", "a.json", "--per-photo"]
    child = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert "海" in child.stdout.decode()


@pytest.mark.parametrize("format", ["json", "table"])
def test_only_the_libraries_that_are_needed_are_loaded(format):
    libraries = {"charset_normalizer", "django", "matplotlib", "scipy", "tabulate", "urllib3"}
    code = "import sys; from judging.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", code, "score", "gold.qrels", "a.json", "--format", format]
    loaded = subprocess.run(command, capture_output=True, check=True).stderr.decode().split()
    assert sorted(libraries.intersection(loaded)) == []


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("graded", [False, True])
def test_a_studys_exports_give_its_report(score, tmp_path, seed, graded):
    data = random_study(seed, judged=1)
    exports = Exporter(data).qrels(graded=graded).files | Exporter(data).runs().files
    for name, pieces in exports.items():
        (tmp_path / name).write_bytes("".join(pieces).encode())
    scored, report = json.loads(score(*exports, "--format", "json").out), study_report(data)
    assert scored["photos"] == report.photos
    for system, row in report.systems.items():
        assert {name: scored["systems"][system][name] for name in FLICKR} == pytest.approx(
            row, abs=1e-12
        )
        # It differs from P@5 only through the placeholders for repeats and empty rankings.
        assert scored["precision"][system] == pytest.approx(report.precision[system], abs=1e-12)


def test_one_split_of_the_gold_is_scored_with_its_own_labels(score, tmp_path):
    rows = ["t1,sea,1,train", "t1,sun,0,train", "e1,sea,0,test", "e1,sun,2,test", "e2,sky,1,test"]
    (tmp_path / "split.csv").write_text("\n".join(["photo_id,tag,label,split", *rows]))
    (tmp_path / "c.json").write_text('{"t1": ["sea"], "e1": ["sea", "sun"], "e2": ["sky"]}')
    flags = ["-m", "MRR, bpref", "--format", "json", "--split"]
    report = json.loads(score("split.csv", "c.json", *flags, "test").out)
    assert (report["photos"], report["split"], report["warnings"]) == (2, "test", [])
    assert report["systems"] == {"c": {"MRR": 0.75, "bpref": 0.5}}
    assert "2 photos (the test split)" in report["methods"]
    assert 'splits are "test", "train"' in score("split.csv", "c.json", *flags, "dev", status=1).err
    assert "no splits" in score("gold.qrels", "a.json", *flags, "test", status=1).err
