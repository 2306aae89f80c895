"""The commands in the manual and in the zip's README, run as written."""

import re
import shlex
import zipfile
from pathlib import Path

import pytest

from judging.models import Member
from judging.people.accounts import accept_invitation
from scoring.cli import main as score
from tests.cast import command, join, judge_all, picture

MANUAL = (Path(__file__).parents[3] / "docs" / "publishing.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("source", ["manual", "README.txt"])
def test_a_new_system_is_scored_both_ways(source, make_study, tmp_path, monkeypatch, capsys):
    pilot = make_study("pilot", normalize="hashtag" if source == "README.txt" else "")
    judge_all(join(pilot, "first"), lambda photo, tag: "good" if tag == "sun" else "not_good")
    monkeypatch.chdir(tmp_path)
    exporting, *lines = re.findall(r"^tagpool (.*)", MANUAL, re.MULTILINE)
    command(*shlex.split(exporting))
    with zipfile.ZipFile("pilot-publication.zip") as archive:
        archive.extractall()
    if source == "README.txt":
        lines = re.findall(r"^    tagpool (.*)", Path(source).read_text("utf-8"), re.MULTILINE)
    sun = "#Sun" if pilot.normalize else "sun"
    rows = [f"p{n},kite,1\np{n},{sun},2\n" for n in (1, 2, 3)]
    Path("new.csv").write_text("photo_id,tag,rank\n" + "".join(rows), "utf-8")
    for number in (1, 2, 3):
        picture(tmp_path / f"images/p{number}.jpg")

    printed, asked = {}, []
    for name, *arguments in map(shlex.split, lines):
        if name == "score":
            assert score(arguments) == 0
            printed[name] = capsys.readouterr().out
        elif name == "serve":
            member = accept_invitation(token=printed["invite"].split("/")[-2])
            asked = [assignment.tags for assignment in judge_all(member)]
        else:
            printed[name] = command(name, *arguments)[0]

    assert asked == [["kite"]] * 3
    assert Member.objects.filter(study__slug="extended").count() == 2
    # Its first tag is good, but nobody had judged it.
    assert re.search(r"^new +0\.5000", printed["score"], re.MULTILINE)
    assert re.search(r"^new +1\.0000", printed["report"], re.MULTILINE)
