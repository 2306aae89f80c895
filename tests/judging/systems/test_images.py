"""Runs from images and predictions in a study, by every way in, with tiny random models."""

import json
import os
import re
import shlex
import shutil
import time
from pathlib import Path

import pytest
import requests
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.jobs.operations import Work
from judging.jobs.running import run_job
from judging.models import Job, Photo, Prediction, Ranking
from judging.studies.editing import update_study
from judging.systems.options import RecommendOptions
from judging.systems.recommending import recommend_runs
from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from tests.cast import add_photos, add_runs, command, judge_all
from tests.conftest import ROOT
from tests.forms import Browser, form_in
from tests.image_models import COLOURS, clip_cosines, coloured_photos, noisy_picture
from tests.judging.api.script import Script, upload
from tests.servers import Server

pytestmark = [pytest.mark.models, pytest.mark.slow, pytest.mark.either_database]

CLASSIFIER, ZERO_SHOT = "image-classifier", "zero-shot"
BOTH = ("--strategy", CLASSIFIER, "--strategy", ZERO_SHOT)


@pytest.fixture(autouse=True)
def _own_features_and_no_heartbeat(settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path / "data"
    monkeypatch.setattr("judging.jobs.running.HEARTBEAT_SECONDS", 3600)


@pytest.fixture
def study(make_study, tmp_path):
    study = make_study(photos=0)
    add_photos(study, *coloured_photos(tmp_path / "images"))
    return study


@pytest.fixture
def site_admin(admin):
    admin.account.is_superuser = True
    admin.account.set_password("a long enough phrase")
    admin.account.save()
    return admin


def rankings(system):
    return dict(Ranking.objects.filter(run__system=system).values_list("photo__key", "tags"))


def stored_image(key):
    return Path(default_storage.path(Photo.objects.get(key=key).image))


def methods(slug):
    return " ".join(command("report", slug, "--full")[0].split())


def after_its_job(response):
    job = Job.objects.latest("pk")
    run_job.call(job.handle)
    return response.client.get(job.get_absolute_url())


def test_the_runs_are_ordinary_and_say_how_they_were_made(
    study, assessor, tiny_clip, tiny_vit, tmp_path
):
    models = ("--model", tiny_clip, "--model", tiny_vit)
    said, _ = command("recommend", "shore", "--strategy", CLASSIFIER, *models, "--device", "cpu")
    assert "tiny-vit: 0 images from the cache, and 21 computed on cpu" in said
    said, _ = command("recommend", "shore", "--strategy", ZERO_SHOT, "--model", tiny_clip)
    assert "21 images from the cache, so none was computed" in said
    gold = dict(study.photos.values_list("key", "gold_tags"))
    assert {photo: tags[:1] for photo, tags in rankings(CLASSIFIER).items()} == gold

    command("pool", "shore")
    judge_all(assessor)
    command("export", "shore", "publication", "-o", tmp_path / "study.zip")
    command("import_study", tmp_path / "study.zip", "--name", "again")
    for text in map(methods, ("shore", "again")):
        assert re.search(r"features of tiny-clip \(.*?\) and tiny-vit \(", text)
        assert "ranked 3 tags from the gold tags of 15 training photos by the cosine" in text
        assert str(tiny_clip.parent) not in text


def test_other_gold_tags_of_the_test_photos_give_the_same_runs(study, tiny_clip):
    command("recommend", "shore", *BOTH, "--model", tiny_clip)
    test = study.photos.filter(split="test").values_list("key", flat=True)
    add_photos(study, *(PhotoRecord(key, gold_tags=["leak", "red"]) for key in test))
    assert study.photos.get(key="p20").gold_tags == ["leak", "red"]
    command("recommend", "shore", *BOTH, "--model", tiny_clip, "--prefix", "new-")
    for system in (CLASSIFIER, ZERO_SHOT):
        assert rankings(system) == rankings(f"new-{system}") != {}


def test_dropping_own_tags_leaves_full_rankings(study, tiny_clip):
    update_study(study=study, own_tags="drop", depth=1)
    for photo in study.photos.all():
        add_photos(study, PhotoRecord(photo.key, tags=photo.gold_tags))
    command("recommend", "shore", "--strategy", CLASSIFIER, "--model", tiny_clip)
    command("pool", "shore")
    assert [len(tags) for tags in study.pools.values_list("tags", flat=True)] == [1] * 21


def test_a_new_split_may_not_make_test_photos_of_those_that_a_run_learnt_from(
    study, tiny_clip, tmp_path
):
    command("recommend", "shore", "--strategy", CLASSIFIER, "--model", tiny_clip)
    (tmp_path / "all.csv").write_text("photo_id,tags\n" + "".join(f"p{n},a\n" for n in range(21)))
    draw = ["--study", "shore", "--uniform", "--size", 21, "--train", 5, "--replace"]
    with pytest.raises(InputError, match='whose tags "image-classifier" made use of'):
        command("sample", tmp_path / "all.csv", *draw)


@pytest.mark.parametrize("split", ["", "train"])
def test_a_vocabulary_made_of_the_answers_is_warned_of(study, tiny_clip, split):
    study.photos.filter(split="train").update(split=split)
    study.photos.filter(split="test").update(split=split and "test")
    _, warned = command("recommend", "shore", "--strategy", ZERO_SHOT, "--model", tiny_clip)
    assert ("flatters it" in warned) == ("flatters it" in methods("shore")) == (not split)


def test_photos_without_a_usable_image_are_listed_and_skipped(study, tiny_clip):
    add_photos(study, PhotoRecord("far", image_url="https://photos.invalid/1.jpg"))
    stored_image("p1").unlink()
    stored_image("p2").write_bytes(b"rubbish")
    _, warned = command("recommend", "shore", *BOTH, "--model", tiny_clip)
    assert sorted(re.findall(r'Photo "(\w+)": ', warned)) == ["far", "p1", "p2"]
    assert "`tagpool fetch_images`" in warned
    assert sum(map(bool, rankings(CLASSIFIER).values())) == 19


def test_photos_that_change_meanwhile_stop_the_work_and_other_changes_do_not(study, tiny_clip):
    def recommend_beside(change):
        def progress(stage, done, total):
            if stage == "Finding the model":
                change()

        options = RecommendOptions(strategies=[CLASSIFIER], models=[str(tiny_clip)])
        recommend_runs(Work(study, options, [], progress=progress))

    with pytest.raises(InputError, match="changed meanwhile"):
        recommend_beside(lambda: add_photos(study, PhotoRecord("p0", split="test")))
    assert not study.runs.exists()
    recommend_beside(lambda: add_runs(study, {"alpha": ["sea"]}))
    assert study.runs.count() == 2


def test_predict_stores_the_models_cosines_for_a_budget(make_study, tmp_path, tiny_clip):
    study = make_study(photos=0, budget=100)
    add_photos(study, *coloured_photos(tmp_path / "images", train=30))
    with pytest.raises(InputError, match="Add runs first"):
        command("predict", "shore", "--model", tiny_clip)
    tags = ["sea", "new york", "dog"]
    add_runs(study, {"alpha": tags[:2], "beta": tags[1:]})
    command("pool", "shore")
    command("predict", "shore", "--model", tiny_clip, "--dry-run")
    assert not study.predictors.exists()

    for _ in range(2):
        said, _ = command("predict", "shore", "--model", tiny_clip, "--format", "json")
        assert json.loads(said) == {"models": {"tiny-clip": {"tags": 108}}}
    stored = Prediction.objects.select_related("photo")
    cosines = clip_cosines(tiny_clip, [stored_image(each.photo.key) for each in stored], tags)
    assert len(stored) == 36
    for each, expected in zip(stored, cosines, strict=True):
        assert [each.scores[tag] for tag in tags] == pytest.approx(expected, abs=1e-5)


def test_the_pages_review_and_then_store(study, site_admin, tiny_clip):
    browser = Browser(site_admin)
    form = browser.form(reverse("recommend_from_images", args=["shore"]), "Make the runs")
    vocabulary = SimpleUploadedFile("tags.txt", b"<b>\nsea\n")
    page = after_its_job(
        form.send(strategies=ZERO_SHOT, models=[], other_models=tiny_clip, vocabulary=vocabulary)
    )
    assert "&lt;b&gt;" in page.text
    assert not study.runs.exists()
    assert "1 run stored." in after_its_job(form_in(page, "Store these runs").send()).text
    assert sorted(rankings(ZERO_SHOT)["p0"]) == ["<b>", "sea"]

    form = browser.form(reverse("predict", args=["shore"]), "Score the tags")
    page = after_its_job(form.send(model=tiny_clip))
    assert not study.predictors.exists()
    after_its_job(form_in(page, "Store these predictions").send())
    assert study.predictors.get().tag_count == 42


def test_a_researcher_is_offered_the_short_list_alone(study, researcher):
    add_runs(study, {"alpha": ["sea"]})
    browser = Browser(researcher)
    images = browser.form(reverse("recommend_from_images", args=["shore"]), "Make the runs")
    predict = browser.form(reverse("predict", args=["shore"]), "Score the tags")
    assert "other_models" not in images.fields
    for form in (images, predict):
        assert "Select a valid choice" in form.send(models="a/b", model="a/b").text
    assert not Job.objects.exists()
    images.send(other_models="a/b")
    predict.send()
    first, second = Job.objects.order_by("pk").values_list("options", flat=True)
    assert first["models"] == [second["model"]] == ["google/siglip-base-patch16-224"]


def test_the_api_mixes_strategies_and_predicts(study, site_admin, tiny_clip):
    script, vocabulary = Script(site_admin), upload("tags.txt", "red\nblue\n")
    add_photos(study, *(PhotoRecord(key, tags=["sea", key]) for key in ("p0", "p1")))
    strategies = [CLASSIFIER, "most-frequent"]
    job = script.job("recommend/", strategies=strategies, models=tiny_clip, vocabulary=vocabulary)
    # PostgreSQL keeps the order of a list, but not that of an object's keys.
    assert [row[0] for row in job["summary"]["table"][1:]] == strategies
    assert sorted(job["summary"]["data"]["systems"]) == strategies
    assert rankings(CLASSIFIER)["p20"] == ["blue", "red"]
    assert rankings("most-frequent")["p20"][0] == "sea"
    script.job("predict/", model=tiny_clip)
    assert [each["model"] for each in script.all("predictions/")] == ["tiny-clip"]
    failed = script.job("predict/", "failed", model=tiny_clip, device="abacus")
    assert 'no device "abacus"' in failed["error"]


@pytest.mark.django_db(transaction=True)
def test_a_server_runs_models_apart_and_other_jobs_beside(study, site_admin, tiny_clip, tmp_path):
    # The server shares these features, which spares it the import of torch at a low priority.
    command("recommend", "shore", "--strategy", CLASSIFIER, "--model", tiny_clip, "--prefix", "a-")
    # The model's job cannot get past this pipe until the test writes the image into it.
    image = stored_image("p0")
    kept = image.rename(tmp_path / "kept.jpg")
    os.mkfifo(image)
    headers = {"Authorization": f"Bearer {Script(site_admin).token}"}

    def past(job, *states):
        while (job := requests.get(job["url"], headers=headers).json())["state"] in states:
            time.sleep(0.1)
        return job

    with Server.on_test_database(tmp_path) as server, image.open("r+b", buffering=0) as pipe:
        base = f"{server.start().url}/api/v1/studies/shore/"
        body = {"strategies": [CLASSIFIER], "models": [str(tiny_clip)]}
        slow = past(requests.post(base + "recommend/", json=body, headers=headers).json(), "queued")
        quick = requests.post(base + "pool/", json={}, headers=headers).json()
        assert past(quick, "queued", "running")["state"] == "done"
        assert past(slow)["state"] == "running"
        pipe.write(kept.replace(image).read_bytes())
        pipe.close()
        assert past(slow, "running")["summary"]["headline"] == "1 run stored."
        assert server.stop() == 0
    assert rankings(CLASSIFIER) == rankings(f"a-{CLASSIFIER}")


@pytest.fixture
def follow(db, tiny_clip, tiny_vit, tmp_path, monkeypatch):
    """Runs a section of the manual. A folder goes before the hub, so tiny models stand in."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shutil.copytree(tiny_clip, "google/siglip-base-patch16-224")
    shutil.copytree(tiny_clip, "timm/vgg16.tv_in1k")
    shutil.copytree(tiny_vit, "places")
    page = (ROOT / "docs/images.md").read_text(encoding="utf-8")

    def follow(heading):
        section, printed = page.split(f"\n## {heading}\n")[1].split("\n## ")[0], []
        for kind, text in re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL):
            if kind == "python":
                exec(text, {})
            else:
                printed += [command(*shlex.split(line)[1:]) for line in text.splitlines()]
        return printed

    return follow


def test_the_manual_goes_from_harrisons_folder_to_the_papers_table(follow):
    colours = [*COLOURS] * 20
    paths = [f"instagram_dataset/{colour}/image_{n // 3}.jpg" for n, colour in enumerate(colours)]
    for seed, (path, colour) in enumerate(zip(paths, colours, strict=True)):
        noisy_picture(Path("HARRISON", path), colour, seed)
    corrupt = Path("HARRISON", paths[4])
    corrupt.write_bytes(corrupt.read_bytes()[:300])
    Path("HARRISON/data_list.txt").write_text("".join(f"{path}\n" for path in paths))
    Path("HARRISON/tag_list.txt").write_text("".join(f"{colour} \n" for colour in colours))

    _, (drawn, warned), *_, (report, _) = follow("HARRISON's experiment")
    assert "60 photos drawn: 55 train, 5 test." in drawn
    assert paths[4] in warned
    assert Photo.objects.exclude(image="").count() == 59
    assert re.search(r"precision@1 +recall@5 +accuracy@5", report)
    perfect = re.findall(r"^(\w+)-image-classifier(?: +100\.00%){3}", report, re.MULTILINE)
    assert sorted(perfect) == ["both", "objects", "scenes"]


def test_the_manual_tags_a_bare_folder(follow, capsys):
    for seed, colour in enumerate(COLOURS):
        noisy_picture(Path(f"pictures/{colour}.jpg"), colour, seed)
    Path("tags.txt").write_text("sea\nnew york\n")
    follow("A bare folder of images")
    assert [sorted(tags) for tags in rankings(ZERO_SHOT).values()] == [["new york", "sea"]] * 3
    follow("From Python")
    assert len(re.findall(r"^\S+ \['\w+', '\w+'\]$", capsys.readouterr().out, re.MULTILINE)) == 3
