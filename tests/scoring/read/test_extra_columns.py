"""Tables that hold more than was asked for, and R's missing values."""

import pytest

from scoring import read_gold, read_run
from scoring.read.judgments import read_judgments
from scoring.read.photos import read_photos
from scoring.read.runs import read_runs


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "name", ["predictions", "prediction", "predicted_tags", "pred_tags", "Recommended"]
)
def test_beside_a_photos_own_tags_the_run_is_the_predictions(saved, name):
    path = saved(f'photo_id,tags,{name}\np1,"sea, pier","boat, sun"\n')
    assert (read_run(path)["p1"], read_gold(path)["p1"]) == (["boat", "sun"], {"sea", "pier"})


def test_numbered_predictions_win_over_own_tags_too(saved):
    assert read_run(saved("photo_id,tags,pred1,pred2\np1,sea,boat,sun\n"))["p1"] == ["boat", "sun"]


@pytest.mark.parametrize(
    "text", ["photo_id,tags,guess\np1,sea,boat\n", "photo_id,tag,score,guess\np1,sea,1,A\n"]
)
def test_a_column_of_a_run_that_is_not_read_is_named(saved, text):
    assert 'not from "guess"' in read_run(saved(text)).warnings[0]


def test_other_names_for_the_system_and_the_assessor(saved):
    runs = read_runs(saved("photo_id,tag,score,model_name\np1,sea,1,A\np1,sun,2,B\n"))
    assert {run.name: run["p1"] for run in runs} == {"A": ["sea"], "B": ["sun"]}
    grades = read_judgments(saved("photo_id,tag,grade,rater_id,grade2\np1,sea,good,r1,not good\n"))
    assert grades.records[0].assessor == "r1"
    assert 'not read: "grade2"' in grades.warnings[0]


@pytest.mark.parametrize("mark", [",", ";", " "])
def test_a_bare_na_from_r_is_empty_and_a_quoted_one_is_a_tag(saved, mark):
    rows = [
        ['"photo_id"', '"tag1"', '"tag2"', '"tag3"'],
        ['"p1"', '"sea"', "NA", "NA"],
        ['"p2"', '"NA"', '"b"', "NA"],
    ]
    run = read_run(saved("".join(mark.join(row) + "\n" for row in rows)))
    assert dict(run) == {"p1": ["sea"], "p2": ["NA", "b"]}


def test_na_in_a_photos_table(saved):
    text = '"photo_id","description","tags","topic"\n"p1","one,NA,two\nNA,""x"",NA\n",NA,NA\n'
    [photo] = read_photos([saved(text)]).records
    assert (photo.description, photo.tags, photo.topic) == ('one,NA,two\nNA,"x",NA', [], "")
    assert "NA" in read_photos([saved("photo_id,tags\np1,NA\n")]).warnings[0]
    assert '"NA" is read as a tag' in read_run(saved("photo_id,tags\np1,NA\n")).warnings[0]


def test_a_lone_comma_among_spaced_tags_brings_a_warning(saved):
    run = read_run(saved('photo_id,tags\np1,sea sun\np2,sea boat\np3,sun boat\np4,"dog 1,000"\n'))
    assert "--tag-separator" in run.warnings[0]


@pytest.mark.parametrize("mark", [",", ";", "|"])
def test_spaces_around_a_separator_are_not_more_columns(saved, mark):
    run = read_run(
        saved("photo_id , tag , rank\np1 , new york , 1\np1 , sea , 2\n".replace(",", mark))
    )
    assert (run["p1"], run.warnings) == (["new york", "sea"], [])
