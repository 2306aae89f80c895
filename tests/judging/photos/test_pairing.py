"""A table and its images, imported in any order."""

import hashlib

import pytest

from judging.runs.pool import build_pool
from scoring.errors import InputError
from tests.cast import RUNS, add_runs, command, join, judge_all, picture

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(make_study):
    return make_study(photos=0)


@pytest.fixture
def table(tmp_path, study):
    """Imports a table, given each photo's image, from a folder of its own."""

    def table(*flags, **images):
        path = tmp_path / "table" / "photos.csv"
        path.parent.mkdir(exist_ok=True)
        rows = [f"{key},{image},Title {key}" for key, image in images.items()]
        path.write_text("\n".join(["photo_id,image,title", *rows]))
        return command("import_photos", "shore", path, *flags)

    return table


@pytest.fixture
def image(tmp_path):
    colours = iter(range(0, 256, 10))
    return lambda name: picture(tmp_path / name, (next(colours), 0, 0))


def images_of(study):
    return dict(study.photos.values_list("key", "image_digest"))


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("repaired", "given"),
    [
        ("new/IMG_2.jpg", "new/IMG_2.jpg"),
        ("new/img/IMG_2.jpg", "new"),
        ("fixed/IMG_2.jpg", "fixed"),
        ("new/IMG_2.png", "new/IMG_2.png"),
    ],
)
def test_a_repaired_image_goes_to_its_photo(study, table, image, tmp_path, repaired, given):
    sound = image("table/img/IMG_1.jpg")
    (sound.parent / "IMG_2.jpg").write_text("broken")
    table("--skip-broken", p1="img/IMG_1.jpg", p2="img/IMG_2.jpg")
    add_runs(study, RUNS)
    build_pool(study=study)
    repaired = image(repaired)
    said = "".join(command("import_photos", "shore", tmp_path / given))
    assert "0 new, 1 updated" in said and "Images given" in said and "read as photos" not in said
    assert images_of(study) == {"p1": digest(sound), "p2": digest(repaired)}
    assert study.photos.get(key="p2").image_name == "img/IMG_2.jpg"
    assert len(judge_all(join(study, "a"))) == 2
    assert "1 unchanged" in command("import_photos", "shore", tmp_path / "table/img/IMG_1.jpg")[0]


@pytest.mark.parametrize("first", ["table", "images"])
def test_either_may_come_first(study, table, image, tmp_path, first):
    files = {"p1": image("pics/a.jpg"), "b": image("pics/b.jpg")}
    if first == "table":
        table("--skip-broken", p1="a.jpg", b="b.jpg")
    command("import_photos", "shore", tmp_path / "pics")
    add_runs(study, RUNS)
    table(p1="a.jpg", b="b.jpg")
    assert images_of(study) == {key: digest(path) for key, path in files.items()}
    assert {photo.title: photo.rankings.count() for photo in study.photos.all()} == {
        "Title p1": 2,
        "Title b": 2,
    }


def test_the_tables_file_name_goes_before_an_id(study, table, image):
    table("--skip-broken", one="two.jpg", two="one.jpg")
    command("import_photos", "shore", one := image("one.jpg"))
    assert images_of(study) == {"one": "", "two": digest(one)}


def test_a_name_that_fits_several_photos_needs_its_folder(study, table, image, tmp_path):
    table("--skip-broken", p1="cats/1.jpg", p2="dogs/1.jpg")
    with pytest.raises(InputError, match='could be the image of any of "p1", "p2"'):
        command("import_photos", "shore", image("1.jpg"))
    dog, cat = image("dogs/1.jpg"), image("1.jpg")
    command("import_photos", "shore", dog.parent)
    command("import_photos", "shore", cat)
    assert images_of(study) == {"p1": digest(cat), "p2": digest(dog)}


def test_a_sound_image_is_not_displaced_by_its_name_alone(study, table, image):
    old = image("table/a.jpg")
    table(p1="a.jpg")
    new = image("other/a.jpg")
    with pytest.raises(InputError, match="by a file of the same name: add --replace-images"):
        command("import_photos", "shore", new)
    assert images_of(study) == {"p1": digest(old)}
    command("import_photos", "shore", new, "--replace-images")
    assert images_of(study) == {"p1": digest(new)}


def test_a_graded_photo_keeps_its_id(study, table, image):
    command("import_photos", "shore", file := image("a.jpg"))
    add_runs(study, RUNS)
    build_pool(study=study)
    judge_all(join(study, "a"))
    assert "the file is missing" in table("--skip-broken", p1="a.jpg")[1]
    assert images_of(study) == {"a": digest(file), "p1": ""}
