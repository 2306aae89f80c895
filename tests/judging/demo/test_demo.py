import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from urllib.request import ProxyHandler, build_opener

import pytest
from PIL import Image, ImageChops

from judging.demo import study as demo
from judging.demo.pictures import draw_scene
from judging.demo.scenes import SETTINGS, Scene, true_grade
from judging.demo.simulation import demo_photos, demo_scenes
from judging.models import Judgment
from judging.people.accounts import accept_invitation
from judging.studies.editing import create_study
from scoring.core.tags import tag_class
from scoring.errors import InputError
from tests.cast import command, judge_all


@pytest.fixture
def quick_pictures(monkeypatch):
    monkeypatch.setattr(
        demo, "draw_scene", lambda scene: Image.new("RGB", (9, 6), scene.seed % 2**24)
    )


def report():
    return json.loads(command("report", "demo", "--format", "json")[0])


@pytest.mark.parametrize("setting", SETTINGS)
def test_whatever_a_scene_is_said_to_hold_is_drawn(setting):
    empty = Scene(setting, SETTINGS[setting].times.rpartition(" ")[2], (), "", 1)
    background = draw_scene(empty)
    for thing in SETTINGS[setting].things.split():
        scene = replace(empty, things=(thing,))
        left, top, right, bottom = ImageChops.difference(draw_scene(scene), background).getbbox()
        assert min(right - left, bottom - top) > 80
        assert (true_grade(scene, thing), true_grade(empty, thing)) == ("very_good", "not_good")


def test_the_photos_are_varied_and_labelled():
    photos = list(demo_photos(demo_scenes()))
    assert {tag_class(len(photo.tags)) for photo in photos} == {"I", "II", "III", "IV"}
    assert len({(photo.topic, photo.split) for photo in photos}) == 12
    for photo in photos:
        assert "simulated" in photo.title
        assert photo.gold_tags
        assert not set(photo.gold_tags) & set(photo.tags)


@pytest.mark.usefixtures("db", "quick_pictures")
def test_the_demo_has_a_report_to_show_and_work_to_finish():
    study = demo.prepare_demo()
    first = report()
    scores = [system["MRR"] for system in first["systems"].values()]
    assert set(first["systems"]) == {"vote", "sum", "vote+", "sum+"}
    assert max(scores) - min(scores) > 0.15
    assert (first["photos"], first["provisional"]) == (45, True)
    assert 0.5 < first["agreement"]["alpha_binary"] < 0.95
    assert any("simulated" in warning for warning in first["warnings"])
    assert study.pools.filter(disputed__gt=0).exists()
    assert not Judgment.objects.filter(simulated=False).exists()

    assessor = accept_invitation(token=demo.demo_links(study)[1].split("/")[-2])
    assert len(judge_all(assessor)) == 15
    finished = report()
    assert (finished["photos"], finished["provisional"]) == (60, False)

    demo.demo_links(demo.prepare_demo())
    assert report() == finished
    assert study.members.count() == 5


@pytest.mark.usefixtures("db", "quick_pictures")
def test_an_interrupted_demo_is_finished(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(demo, "build_pool", lambda study: 1 / 0)
        demo.prepare_demo()
    assert demo.prepare_demo().photos.count() == 60
    assert report()["photos"] == 45


@pytest.mark.usefixtures("db")
def test_a_real_study_named_demo_is_left_alone():
    study = create_study(slug="demo")
    with pytest.raises(InputError, match="left alone"):
        demo.prepare_demo()
    assert not study.photos.exists()


@pytest.mark.slow
def test_the_command_serves_and_prints_working_links(tmp_path):
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith("TAGPOOL_")
    }
    arguments = [sys.executable, "manage.py", "demo", "--port", "0", "--no-browser"]
    environment["TAGPOOL_DATA_DIR"] = str(tmp_path)
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = itertools.islice((line for line in server.stdout if " link: " in line), 2)
            links = dict(re.match(r"(\w+) link: +(\S+)", line).groups() for line in lines)
            assert set(links) == {"Admin", "Assessor"}
            for link in links.values():
                with build_opener(ProxyHandler({})).open(link, timeout=60) as page:
                    assert b"simulated" in page.read()
        finally:
            server.terminate()
