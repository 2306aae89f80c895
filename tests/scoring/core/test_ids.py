import pytest

from scoring.core.ids import match_ids
from scoring.errors import InputError


@pytest.mark.parametrize(
    ("given", "known"),
    [
        ("a1.jpg", "a1"),
        ("img/a1.JPG", "a1"),
        ("C:\\photos\\a1.png", "a1"),
        ("a1", "img/a1.jpg"),
        ("/data/sea/1.jpg", "sea/1"),
        ("https://example.org/new%20york.jpg?size=2", "new york"),
        ("gs://bucket/123_0a1b2c3d4e_b.jpg", "123"),
        ("123", "123_0a1b2c3d4e_b"),
    ],
)
def test_a_file_name_matches_its_photo(given, known):
    matched = match_ids([given, "other"], [known, "dog/1"], file="run.csv")
    assert matched.renamed == {given: known}
    assert matched.notes[0].startswith("run.csv: matched 1 id by file name")


@pytest.mark.parametrize(
    ("given", "known"),
    [("sea/1.jpg", "dog/1.jpg"), ("a.png", "a.jpg"), ("12", "0012"), ("1.5", "1")],
)
def test_other_images_stay_other_photos(given, known):
    assert match_ids([given], [known]) == ({}, [], [])


def test_a_photo_is_found_by_its_image():
    assert match_ids(["x.jpg"], ["7", "8"], images={"8": "img/x.jpg"}).renamed == {"x.jpg": "8"}


@pytest.mark.parametrize(
    ("given", "known", "message"),
    [
        (["1.jpg"], ["sea/1", "dog/1"], '"1.jpg" could be any of "sea/1", "dog/1"'),
        (["sea/1.jpg", "dog/1.jpg"], ["1"], '"sea/1.jpg", "dog/1.jpg" could each be "1"'),
    ],
)
def test_collisions_are_named(given, known, message):
    with pytest.raises(InputError, match=message):
        match_ids(given, known)
    beside_exact = match_ids([*given, "p"], [*known, "p"])
    assert (beside_exact.renamed, message in beside_exact.warnings[0]) == ({}, True)
