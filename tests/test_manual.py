"""The manual against the product."""

import re
import shlex
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.core.management import get_commands

from judging.cli import COMMANDS
from tests.cast import picture
from tests.servers import Server, Visitor

pytestmark = pytest.mark.either_database

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", text("README.md"), re.DOTALL)


def test_every_command_and_setting_is_documented():
    commands = {name for name, app in get_commands().items() if app == "judging"} | {"score"}
    assert commands | {"check"} == set(COMMANDS)
    assert [name for name in commands if f"`tagpool {name}" not in text("docs/commands.md")] == []
    source = "".join(
        text(path) for package in ("judging", "scoring") for path in (ROOT / package).rglob("*.py")
    )
    settings = set(re.findall(r"\bTAGPOOL_[A-Z_]+", source))
    assert settings == set(re.findall(r"\bTAGPOOL_[A-Z_]+", text("docs/commands.md")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text(page), flags=re.DOTALL)
    assert page.name == "README.md" or f"docs/{page.name}" in text("README.md")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(path), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@pytest.mark.slow
def test_the_readmes_study_runs_as_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, content in zip(
        ("photos.csv", "rival.csv", "mine.json"), blocks("csv") + blocks("json"), strict=True
    ):
        Path(name).write_text(content, encoding="utf-8")
    for name in ("p1", "p2"):
        picture(tmp_path / f"images/{name}.jpg")
    printed, api = {}, "/api/v1/studies/pilot/judging/"
    with Server(tmp_path) as server:
        for _, name, *arguments in map(shlex.split, "".join(blocks("sh")[1:]).splitlines()):
            if name != "serve":
                printed.setdefault(name, server.run(name, *arguments).stdout)
                continue
            assessor = Visitor(server.start().url + urlsplit(printed["invite"].strip()).path)
            while assignment := assessor.post(api + "next/", {})["assignment"]:
                given = {"assignment": assignment["id"], "stamp": time.time_ns() // 10**6}
                tags = [item["tag"] for item in assignment["tags"]]
                grades = [
                    {**given, "tag": t, "grade": "good" if t in ("sunset", "city") else "not_good"}
                    for t in tags
                ]
                assessor.post(api + "grades/", {"grades": grades})
    # Each system has its first good tag at rank 1 on one photo, and at rank 2 on the other.
    for command in ("report", "score"):
        assert set(re.findall(r"^(\w+) +0\.7500", printed[command], re.MULTILINE)) == {
            "mine",
            "rival",
        }
    exec(blocks("python")[0])
    assert capsys.readouterr().out == "0.5\n"
