import dataclasses
import io
import json
import random
import zipfile

import pytest

from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from scoring.read.photos import read_photos


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def images(reading):
    """By id, what each photo's image file holds."""
    paths = {photo.id: photo.image_path for photo in reading.records}
    return {
        key: path.read_text() if path and path.exists() else None for key, path in paths.items()
    }


def test_a_bare_image_gives_an_id_and_nothing_to_show(tmp_path):
    make(
        tmp_path,
        {
            "sea/Sunset.JPG": "x",
            ".DS_Store": "x",
            "sea/._Sunset.JPG": "x",
            "clip.mp4": "x",
            "README": "photo",
        },
    )
    reading = read_photos([tmp_path], root=tmp_path)
    assert reading.records == [
        PhotoRecord("Sunset", "sea/Sunset.JPG", image_path=tmp_path / "sea/Sunset.JPG")
    ]
    assert reading.warnings == ['Files that hold no photos, not read (2): "README", "clip.mp4".']


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["a.jpg", "a.png", "b.v2.jpg"], ["a.jpg", "a.png", "b.v2"]),
        (["all/dog/1.jpg", "all/sea/1.jpg", "all/sea/2.jpg"], ["dog/1", "sea/1", "sea/2"]),
    ],
)
def test_images_of_one_name_get_different_ids_in_a_folder_and_in_a_zip(tmp_path, names, ids):
    files = {name: name for name in names}
    make(tmp_path / "folder", files)
    make(tmp_path, {"a.zip": zipped(files)})
    for path in ("folder", "a.zip"):
        assert images(read_photos([tmp_path / path])) == dict(zip(ids, names, strict=True))


def test_a_table_says_which_of_a_folders_images_are_wanted(tmp_path):
    make(
        tmp_path,
        {
            "p.csv": "photo_id,title\n1,A\n2.jpg,B\n3,C\n",
            "1.jpg": "one",
            "i/2.jpg": "two",
            "9.jpg": "nine",
        },
    )
    reading = read_photos([tmp_path])
    assert images(reading) == {"1": "one", "2.jpg": "two", "3": None}
    assert any("left out" in warning and "9.jpg" in warning for warning in reading.warnings)
    assert images(read_photos([tmp_path / "p.csv", tmp_path / "9.jpg"]))["9"] == "nine"


def test_images_uploaded_apart_from_their_table_are_found_unless_in_doubt(tmp_path):
    table = "photo_id,image\n1,img/a.jpg\n2,img/B.JPG\n3,sea/c.jpg\n4,dog/c.jpg\n5,cat/d.jpg\n"
    make(
        tmp_path,
        {
            "p.csv": table,
            "a.jpg": "a",
            "c.jpg": "c",
            "i.zip": zipped({"img/b.jpg": "b", "sea/d.jpg": "d"}),
        },
    )
    assert images(read_photos([tmp_path], root=tmp_path)) == {
        "1": "a",
        "2": "b",
        "3": None,
        "4": None,
        "5": None,
    }


def test_a_zip_reads_like_its_folder_and_is_unpacked_once(reference, tmp_path):
    files = {
        f"cars/{path.name}": path.read_bytes() for path in (reference / "flickr-cars").iterdir()
    }
    make(tmp_path, {"cars.zip": zipped(files | {"__MACOSX/cars/._a.xml": "x"})})
    reading = read_photos([tmp_path], root=tmp_path)
    assert reading.warnings == []
    for photo, plain in zip(
        reading.records, read_photos([reference / "flickr-cars"]).records, strict=True
    ):
        assert photo.place.startswith("cars.zip/cars/")
        assert photo.image_path.is_relative_to(tmp_path)
        assert photo.image_path.read_bytes() == plain.image_path.read_bytes()
        assert dataclasses.replace(photo, place=plain.place, image_path=plain.image_path) == plain
    assert read_photos([tmp_path], root=tmp_path) == reading


def test_a_zip_of_5000_photos(tmp_path):
    make(tmp_path, {"a.zip": zipped({f"{number}.jpg": "x" for number in range(5000)})})
    assert len(read_photos([tmp_path], root=tmp_path).records) == 5000


def test_a_zip_inside_a_zip_stays_shut(tmp_path):
    make(tmp_path, {"a.zip": zipped({"b.zip": zipped({"1.jpg": "x"})})})
    with pytest.raises(InputError, match=r"Zips inside a zip.*a\.zip/b\.zip"):
        read_photos([tmp_path], root=tmp_path)


def test_a_table_cannot_reach_out_of_its_zip_even_in_a_command(tmp_path):
    make(
        tmp_path,
        {"a.zip": zipped({"p.csv": f"photo_id,image\n1,{tmp_path}/own.jpg\n"}), "own.jpg": "x"},
    )
    with pytest.raises(InputError, match=r"a\.zip/p\.csv, line 2: .*outside"):
        read_photos([tmp_path / "a.zip"])


def test_links_cannot_leave_an_upload(tmp_path):
    upload = make(tmp_path, {"secret.jpg": "x", "upload/1.jpg": "one"}) / "upload"
    (upload / "up").symlink_to(tmp_path)
    assert images(read_photos([upload], root=upload)) == {"1": "one"}
    (upload / "2.jpg").symlink_to(tmp_path / "secret.jpg")
    for path in (upload, upload / "2.jpg"):
        with pytest.raises(InputError, match=r"^2\.jpg: .*upload"):
            read_photos([path], root=upload)


def test_a_missing_path_and_an_empty_folder_are_errors(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_photos([tmp_path / "a.jpg"])
    with pytest.raises(InputError, match="no photos"):
        read_photos([tmp_path])


_RESULT = {
    "id": "7",
    "secret": "s",
    "server": 1,
    "title": {"_content": "T"},
    "tags": {"tag": [{"raw": "A b"}]},
}
SAMPLES = {
    "p.csv": (
        'photo_id,image,tags,page_url,topic\n1,a.jpg,"[""a"", ""b""]",http://e.org/1,t\n'
        "2,http://e.org/2,[],,\n"
    ),
    "p.jsonl": (
        '{"photo_id": "1", "image": "d/a.jpg", "tags": ["a"]}\n{"photo_id": "2", "title": "T"}\n'
    ),
    "f.json": json.dumps({"photos": {"photo": [_RESULT]}, "stat": "ok"}),
    "f.xml": (
        '<rsp stat="ok"><photo id="7" secret="s" server="1" dateuploaded="1"><owner '
        'nsid="1"/><title>T</title><tags><tag raw="A">a</tag></tags><urls><url '
        'type="photopage">http://e.org/</url></urls></photo></rsp>'
    ),
    "y.txt": "\t".join(
        [
            "5",
            "1@N0",
            *"abcde",
            "%41",
            "a+b,c",
            *"fghi",
            "http://e.org/",
            "http://e.org/",
            *"jklmnop0",
        ]
    ),
    "data_list.txt": "d/a.jpg\n./d/b.jpg\n",
}
_PIECES = [
    *"\0\n\r\t\"',<>&[]{}/\\:%.",
    "\\u0000",
    "\\ud800",
    "%00",
    "&#10;",
    "../",
    "null",
    "[]",
    "1e999",
    "é",
    "x" * 600,
]


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_are_read_soundly_or_refused(tmp_path, name):
    make(
        tmp_path,
        {"d/a.jpg": "x"} | ({"tag_list.txt": "a b\nc\n"} if name == "data_list.txt" else {}),
    )
    rng, refused = random.Random(name), 0
    for _ in range(400):
        text = SAMPLES[name]
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(_PIECES) + text[at + rng.choice((0, 0, 1, 3)) :]
        make(tmp_path, {name: text})
        try:
            reading = read_photos([tmp_path / name, tmp_path / "d"], root=tmp_path)
        except InputError as error:
            assert b"\0" not in str(error).encode()
            refused += 1
            continue
        for photo in reading.records:
            texts = [value for value in dataclasses.astuple(photo) if isinstance(value, str)]
            assert (
                b"\0"
                not in "".join(
                    [*texts, *(photo.tags or ()), *reading.notes, *reading.warnings]
                ).encode()
            )
            assert photo.image_path is None or photo.image_path.resolve().is_relative_to(tmp_path)
            assert all(
                url.startswith(("http://", "https://"))
                for url in (photo.image_url, photo.page_url)
                if url
            )
    assert 0 < refused < 400


def test_an_unrelated_folder_is_read_whole_unless_listed_photos_lack_images(tmp_path):
    make(
        tmp_path,
        {
            "a/p.csv": "photo_id,image\n1,1.jpg\n",
            "a/1.jpg": "one",
            "a/8.jpg": "x",
            "b/9.jpg": "nine",
        },
    )
    assert images(read_photos([tmp_path / "a", tmp_path / "b", tmp_path / "b"])) == {
        "1": "one",
        "9": "nine",
    }
    (tmp_path / "a/1.jpg").unlink()
    assert images(read_photos([tmp_path / "a", tmp_path / "b"])) == {"1": None}
