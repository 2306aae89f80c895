"""Runs the commands and programs in docs/baselines.md, and holds the output shown there to what
they print.
"""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

from judging.models import Judgment, Photo, Ranking
from scoring.baselines import PhotoRecord, Strategy
from tests.cast import command
from tests.conftest import ROOT
from tests.scoring.systems.plain import plain_ranking

pytestmark = [pytest.mark.slow, pytest.mark.django_db, pytest.mark.either_database]


@pytest.fixture
def follow(reference, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/baselines.md").read_text(encoding="utf-8")

    def run(line):
        program, *arguments = shlex.split(line)
        if program == "python":
            runpy.run_path(*arguments)
            return ""
        assert program == "tagpool"
        given = [
            reference / word if word.startswith(("flickr-cars", "harrison/")) else word
            for word in arguments
        ]
        return command(*given)[0]

    def follow(heading):
        section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        output, compared = "", 0
        for kind, text in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
            if kind == "sh":
                output = "".join(map(run, text.splitlines()))
            elif kind == "python" and (named := re.match(r"# (\w+\.py)\n", text)):
                Path(named[1]).write_text(text, encoding="utf-8")
            elif kind == "python":
                exec(text, {})
                output = capsys.readouterr().out
            else:
                assert [line for line in text.splitlines() if line not in output] == [], output
                compared += 1
        return compared

    return follow


def test_the_walk_through(follow):
    assert follow("The paper's experiment, in small") == 3
    assert Judgment.objects.filter(simulated=True).count() == Judgment.objects.count() == 884

    test = json.loads(command("report", "cars", "--split", "test", "--format", "json")[0])
    assert not test["provisional"]
    assert not any("was tuned on" in warning for warning in test["warnings"])
    assert "tuned on" in command("report", "cars")[1]
    methods = " ".join(command("report", "cars", "--split", "test", "--full")[0].split())
    assert re.search(
        r"m = 50, ks = 5, kd = 5, kr = 8.*the study.s other photos \(47 tagged", methods
    )

    photos = [PhotoRecord(photo.key, tags=photo.tags) for photo in Photo.objects.all()]
    for ranking in Ranking.objects.filter(photo__key=photos[0].id).select_related("run"):
        made = ranking.run.provenance
        strategy = Strategy(made["strategy"], **made["parameters"])
        assert ranking.tags == plain_ranking(
            photos[0].tags, photos[1:], strategy.name, **strategy.parameters
        )


def test_the_harrison_scores(follow):
    assert follow("Exact match on HARRISON") == 1
    rows = Ranking.objects.filter(run__system="sum", photo__split="test").values_list(
        "tags", "photo__gold_tags"
    )
    assert sum(ranking[0] in gold for ranking, gold in rows) == 957  # 23.93% of 4,000


def test_the_python_example(follow):
    assert follow("From Python") == 1
