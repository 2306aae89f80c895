import csv
import gzip

import pytest

from scoring.errors import InputError
from scoring.read.photos import iter_photos, read_photos


def harrison(folder, paths, tags):
    (folder / "data_list.txt").write_text(paths)
    (folder / "tag_list.txt").write_text(tags)
    return read_photos([folder / "data_list.txt", folder / "tag_list.txt"], root=folder)


def yfcc_row(photo_id="5", tags="", video="0"):
    fields = [""] * 23
    fields[:3] = photo_id, "1@N01", "owner+1"
    fields[6], fields[8], fields[22] = "Caf%C3%A9%00", tags, video
    fields[13:17] = (
        "http://example.org/5/",
        "http://example.org/5.jpg",
        "By",
        "http://creativecommons.org/licenses/by/2.0/",
    )
    return fields


@pytest.mark.slow
def test_harrison(reference):
    photos = read_photos([reference / "harrison"]).records
    lines = (reference / "harrison/tag_list.txt").read_text().splitlines()
    assert [photo.id for photo in photos] == (
        reference / "harrison/data_list.txt"
    ).read_text().split()
    assert [set(photo.gold_tags) for photo in photos] == [set(line.split()) for line in lines]
    assert (len(photos), len({tag for photo in photos for tag in photo.gold_tags})) == (57_383, 997)
    assert {(photo.title, photo.topic, photo.tags, photo.image_path) for photo in photos} == {
        (None,) * 4
    }


def test_harrison_takes_the_images_that_are_there(tmp_path):
    (tmp_path / "d/sea").mkdir(parents=True)
    (tmp_path / "d/sea/1.jpg").write_bytes(b"x")
    reading = harrison(tmp_path, "d/sea/1.jpg\nd/dog/1.jpg\n\n", "sea sun \n\n")
    found = [(photo.image_path, photo.gold_tags) for photo in reading.records]
    assert found == [(tmp_path / "d/sea/1.jpg", ["sea", "sun"]), (None, [])]
    assert "d/dog/1.jpg" in reading.warnings[0]


@pytest.mark.parametrize(
    ("paths", "tags", "message"),
    [
        ("a\nb\n", "sea\n", "has 1 line and data_list.txt has 2"),
        ("a\n", "sea\nsun\n", "has 2 lines and data_list.txt has 1"),
        ("a\n\nb\n", "sea\nsun\nsky\n", "data_list.txt, line 2: the photo id is empty"),
        ("./../a.jpg\n", "sea\n", "data_list.txt, line 1: .*outside the upload"),
    ],
)
def test_bad_harrison_lists(tmp_path, paths, tags, message):
    with pytest.raises(InputError, match=message):
        harrison(tmp_path, paths, tags)


def test_one_harrison_list_asks_for_the_other(tmp_path):
    (tmp_path / "tag_list.txt").write_text("sea\n")
    with pytest.raises(InputError, match=r"Put data_list\.txt beside it"):
        read_photos([tmp_path])


def test_yfcc(reference):
    photos = read_photos([reference / "yfcc"]).records
    assert (len(photos), sum(bool(photo.tags) for photo in photos)) == (100, 87)
    assert (photos[2].title, photos[3].owner) == ("Jenny snoozing on the ride", "Padre Denny")
    assert list(iter_photos(reference / "yfcc/flickrSample.txt")) == photos


@pytest.mark.parametrize("later_release", [False, True])
def test_yfcc_rows_in_both_releases(tmp_path, later_release):
    rows = [yfcc_row(tags="new+york,newyork,a%2Cb,geo%3Alat%3D1"), yfcc_row("6", video="1")]
    if later_release:
        rows = [["0", row[0], "9f3a", *row[1:]] for row in rows]
    (tmp_path / "part-0.gz").write_bytes(
        gzip.compress("".join("\t".join(row) + "\n" for row in rows).encode())
    )
    reading = read_photos([tmp_path])
    (photo,) = reading.records
    assert (photo.id, photo.title, photo.owner, photo.licence) == (
        "5",
        "Café\ufffd",
        "owner 1",
        "CC BY 2.0",
    )
    assert (photo.tags, photo.shown_tags) == (["newyork", "ab"], ["new york", "a,b"])
    assert 'Videos, left out (1): "6".' in reading.warnings


def test_a_cut_off_yfcc_row_is_an_error(tmp_path):
    (tmp_path / "a.txt").write_text("\t".join(yfcc_row()) + "\n" + "\t".join(yfcc_row("6")[:14]))
    with pytest.raises(InputError, match="line 2: the row has 14"):
        read_photos([tmp_path])


@pytest.mark.parametrize("delimiter", "\t,;")
def test_yfcc_rows_that_a_spreadsheet_has_saved(tmp_path, delimiter):
    def read(photo_id):
        with (tmp_path / "a.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerow(
                yfcc_row(photo_id, "sea,sun")
            )
        return read_photos([tmp_path / "a.csv"]).records

    assert [(photo.id, photo.tags) for photo in read("5")] == [("5", ["sea", "sun"])]
    with pytest.raises(InputError, match="not a plain number"):
        read("5,610")
