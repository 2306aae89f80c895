"""Files reach a study with the same options by command and by API, and by their images' names."""

import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.jobs.worker import run_ready_jobs
from judging.models import Judgment
from judging.studies.editing import create_study
from scoring.errors import InputError
from tests.cast import command, picture, signed_in

pytestmark = pytest.mark.either_database


def rankings(study, system="mine"):
    return dict(study.runs.get(system=system).rankings.values_list("photo__key", "tags"))


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, text: (tmp_path / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("way", ["command", "api"])
def test_a_matrix_with_its_vocabulary_and_photos(
    transactional_db, study, admin, write, tmp_path, way
):
    np.save("mine.npy", np.array([[0.1, 0.9, 0.5], [0.7, 0.2, 0.3]]))
    write("tags.txt", "sea\nsun\nfog\n")
    write("test.txt", "p2\np1\n")
    if way == "command":
        command("import_runs", "shore", "mine.npy", "--vocabulary=tags.txt", "--photos=test.txt")
    else:
        names = {"files": "mine.npy", "vocabulary": "tags.txt", "photos": "test.txt"}
        body = {key: SimpleUploadedFile(n, (tmp_path / n).read_bytes()) for key, n in names.items()}
        signed_in(admin).post(reverse("api_runs", args=["shore"]), body | {"layout": "matrix"})
        run_ready_jobs()
    assert rankings(study) == {"p2": ["sun", "fog", "sea"], "p1": ["sea", "fog", "sun"]}


def test_a_column_that_no_file_has_stores_nothing(study, write):
    write("mine.csv", "photo_id,tags\np1,sea\n")
    with pytest.raises(InputError, match="guess"):
        command("import_runs", "shore", "mine.csv", "--column", "tags=guess")
    assert not study.runs.filter(system="mine").exists()


@pytest.fixture
def pets(db, write, tmp_path):
    """Two of the images have the same name, and no id is like its image's."""
    images = {"a": "img/cats/1.jpg", "b": "img/dogs/1.jpg", "c": "img/dogs/2.jpg"}
    for number, name in enumerate(images.values()):
        picture(tmp_path / name, (90 * number, 0, 0))
    write("photos.csv", "photo_id,image\n" + "".join(f"{k},{v}\n" for k, v in images.items()))
    study = create_study(slug="pets")
    command("import_photos", "pets", "photos.csv")
    return study


def test_runs_and_grades_may_name_photos_by_their_images(pets, write):
    run = {"cats/1.jpg": ["cat"], "/data/img/dogs/1.jpg": ["dog"], "2.jpg": ["pup"]}
    write("mine.json", json.dumps(run))
    assert "matched 3 ids" in command("import_runs", "pets", "mine.json")[0]
    assert rankings(pets) == {"a": ["cat"], "b": ["dog"], "c": ["pup"]}
    assert "unchanged" in command("import_runs", "pets", "mine.json")[0]

    write("grades.csv", "photo_id,tag,grade\nc.jpg,pup,yes\ncats/1.jpg,cat,no\n")
    command("import_judgments", "pets", "grades.csv")
    grades = set(Judgment.objects.values_list("photo__key", "grade"))
    assert grades == {("c", "good"), ("a", "not_good")}


def test_a_name_that_two_images_share_is_refused(pets, write):
    write("mine.json", json.dumps({"1.jpg": ["cat"], "2.jpg": ["pup"]}))
    with pytest.raises(InputError, match=r'"1\.jpg" could be any of "a".*"b"'):
        command("import_runs", "pets", "mine.json")
    assert not pets.runs.exists()
