import dataclasses
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.core.records import PhotoRecord, Reading
from scoring.core.tags import clean, tag_class
from scoring.errors import InputError
from scoring.read.given.hints import Hints
from scoring.read.given.options import ReadOptions
from scoring.read.photos import iter_photos, read_photos, write_photos


def read(folder, text, name="photos.csv", **options):
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return read_photos([folder / name], **options)


def placeless(records):
    return [dataclasses.replace(record, place="") for record in records]


def test_every_column_under_other_names(tmp_path):
    reading = read(
        tmp_path,
        "ID;File name;Title;Caption;Author;Keywords;Gold;Link;License;Category;Set;Camera\n"
        '0012;img\\a.jpg;"Two\nlines";"One\r\nTwo";owner1;sea, new york, sea;null;'
        "HTTPS://example.org/a b;CC0;Coast;TEST;X\n",
        root=tmp_path,
    )
    assert reading.records == [
        PhotoRecord(
            "0012",
            "photos.csv, line 2",
            image_path=tmp_path / "img/a.jpg",
            title="Two lines",
            description="One\nTwo",
            owner="owner1",
            tags=["sea", "new york"],
            gold_tags=["null"],
            page_url="https://example.org/a%20b",
            licence="CC0",
            topic="Coast",
            split="test",
        )
    ]
    assert any('"Camera"' in warning for warning in reading.warnings)
    assert any("split at commas" in note for note in reading.notes)


def test_an_empty_cell_says_empty_and_an_absent_column_says_nothing(tmp_path):
    (photo,) = read(tmp_path, "photo_id,title,tags,image,page_url\n1,,,NA,NA\n").records
    assert (photo.title, photo.tags, photo.page_url) == ("", [], "")
    assert (photo.owner, photo.gold_tags, photo.image_path, photo.image_url) == (
        None,
        None,
        None,
        None,
    )


def test_the_tag_separator_can_be_set(tmp_path):
    assert read(
        tmp_path, "photo_id,tags\n1,new york\n", hints=Hints(ReadOptions(tag_separator=","))
    ).records[0].tags == ["new york"]


def test_landmarks(reference):
    photos = read_photos([reference / "flickr-landmarks/photos.csv.gz"]).records
    classes = Counter(tag_class(len(photo.tags)) for photo in photos)
    assert [classes[name] for name in (None, "I", "II", "III", "IV")] == [
        519,
        601,
        1585,
        3961,
        8729,
    ]
    assert len({photo.topic for photo in photos}) == 157
    assert photos[0].licence == "CC BY-NC-SA 2.0"


@pytest.mark.parametrize("column", ["image", "page_url"])
@pytest.mark.parametrize(
    "address",
    [
        "javascript:alert(1)",
        " JavaScript://example.org/%0aalert(1)",
        "data:text/html;x",
        "file:///tmp/a.jpg",
        "ftp://example.org/a.jpg",
        "http:/a.jpg",
        "https://",
        "https://[",
        "https://example.org:port/",
        "https://example.org\\@example.com/",
        "https://exam\tple.org/",
    ],
)
def test_only_web_addresses_are_accepted(tmp_path, column, address):
    with pytest.raises(InputError, match=f"line 2: {column} is .*not a web address"):
        read(tmp_path, f'photo_id,{column}\n1,"{address}"\n')


@pytest.mark.parametrize(
    "image",
    [
        "../secret.jpg",
        "..\\secret.jpg",
        "a/../../secret.jpg",
        "{secret}",
        "C:\\a.jpg",
        "link.jpg",
        "up/secret.jpg",
    ],
)
def test_an_upload_cannot_name_a_file_outside(tmp_path, image):
    upload, secret = tmp_path / "upload", tmp_path / "secret.jpg"
    upload.mkdir()
    secret.write_bytes(b"x")
    (upload / "link.jpg").symlink_to(secret)
    (upload / "up").symlink_to(tmp_path)
    with pytest.raises(InputError, match=r"^photos\.csv, line 2: .*outside the upload"):
        read(upload, f"photo_id,image\n1,{image.format(secret=secret)}\n", root=upload)


def test_a_command_may_name_any_file(tmp_path):
    assert (
        read(tmp_path, "photo_id,image\n1,../a.jpg\n").records[0].image_path
        == tmp_path / "../a.jpg"
    )


def test_repeated_rows_merge_unless_they_disagree(tmp_path):
    reading = read(tmp_path, "photo_id,title,owner\n1,A,\n1,A,owner1\n")
    assert [(photo.title, photo.owner) for photo in reading.records] == [("A", "owner1")]
    assert any("more than once" in note for note in reading.notes)
    with pytest.raises(InputError, match=r"line 3: .*also at .*line 2, where title differs"):
        read(tmp_path, "photo_id,title\n1,A\n1,B\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("photo_id,title\n,A\n", "line 2: the photo id is empty"),
        ("photo_id,title\n5.75E+09,A\n", "line 2: .*rounded"),
        (f"photo_id,tags\n1,{'x' * 501}\n", "line 2: .*limit is 500"),
        (f"photo_id,topic\n1,{'x' * 201}\n", "line 2: topic has 201 characters"),
        ("photo_id,title\n", "no photos"),
        ("name,colour\na,b\n", "no header with the column photo_id"),
        ("photo_id,rank,tag\n1,1,sea\n", "looks like a run"),
    ],
    ids=range(7),
)
def test_bad_tables(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_characters_that_a_database_refuses_do_not_get_through(tmp_path):
    reading = read(
        tmp_path, r'[{"photo_id": 1, "title": "a\u0000b", "description": "\ud83d"}]', "a.json"
    )
    assert (reading.records[0].title, reading.records[0].description) == ("a\ufffdb", "\ufffd")
    assert "broken characters" in reading.warnings[0]
    for field in ("photo_id", "tags", "image", "page_url"):
        cells = {"photo_id": "1", field: r"a\u0000"}
        with pytest.raises(InputError):
            read(
                tmp_path,
                "[{" + ",".join(f'"{key}": "{cell}"' for key, cell in cells.items()) + "}]",
                "a.json",
            )


def test_a_stream_gives_photos_before_it_has_checked_all(tmp_path):
    (tmp_path / "upload").write_text("photo_id,tags\n1,sea sun\n,sky\n")
    photos = iter_photos(tmp_path / "upload", name="corpus.csv")
    assert next(photos).tags == ["sea", "sun"]
    with pytest.raises(InputError, match=r"^corpus\.csv, line 3"):
        next(photos)


def test_a_stream_reports_what_it_understood(tmp_path):
    (tmp_path / "a.csv").write_text("photo_id,tags\n1,sea sun\n")
    told = Reading()
    assert len(list(iter_photos(tmp_path / "a.csv", into=told))) == 1
    assert "white space" in told.notes[0]


words = (
    st.text("ab ,;\"'=+#[]\\é海", min_size=1, max_size=6)
    .map(lambda text: clean(" ".join(text.split())))
    .filter(bool)
)
tag_lists = st.lists(words, unique=True, max_size=3)
records = st.builds(
    PhotoRecord, id=words, title=words, description=words, tags=tag_lists, gold_tags=tag_lists
)


@given(st.lists(records, min_size=1, max_size=3, unique_by=lambda record: record.id))
def test_what_is_written_reads_back(tmp_path_factory, photos):
    assert (
        placeless(read(tmp_path_factory.getbasetemp(), "".join(write_photos(photos))).records)
        == photos
    )


def test_flickr_photos_survive_a_table(reference, tmp_path):
    photos = read_photos([reference.resolve() / "flickr-cars"]).records
    again = read(tmp_path, "".join(write_photos(photos, folder=tmp_path))).records
    for photo in again:
        assert ".." in photo.image_path.parts
        photo.image_path = photo.image_path.resolve()
    assert placeless(again) == placeless(photos)


def test_a_footer_does_not_pass_for_a_photo_unremarked(tmp_path):
    assert '"Total: 1"' in read(tmp_path, "photo_id,title,tags\n1,A,sea\nTotal: 1\n").warnings[0]
