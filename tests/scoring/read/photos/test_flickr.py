import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from scoring.errors import InputError
from scoring.read.photos import iter_photos, read_photos
from scoring.read.photos.licences import LICENCES
from tests.capped import run_capped

INFO = """<rsp stat="ok"><photo id="7" secret="s" server="1" license="4">
<owner nsid="1@N0" username="owner1"/><title>Full</title>
<tags><tag raw="New York">newyork</tag><tag raw="a:b=C" machine_tag="1">a:b=c</tag>\
<tag raw="♥"/></tags>
</photo></rsp>"""
RESULT = {
    "id": 7,
    "secret": "s",
    "server": 1,
    "owner": "1@N0",
    "title": 2007,
    "tags": "old a:b=c",
    "license": 99,
}
SEARCH = {"photos": {"page": "1", "photo": [RESULT]}, "stat": "ok"}


def test_cars_agree_with_a_plain_reading(reference):
    reading = read_photos([reference / "flickr-cars"])
    photos = {photo.id: photo for photo in reading.records}
    assert (len(photos), reading.warnings) == (48, [])
    for path in (reference / "flickr-cars").glob("*.xml"):
        element = ElementTree.parse(path).find("photo")
        photo = photos[element.get("id")]
        tags = [tag for tag in element.iter("tag") if tag.get("machine_tag") != "1"]
        assert photo.tags == [tag.text.strip() for tag in tags]
        assert photo.shown_tags == [" ".join(tag.get("raw").split()) for tag in tags]
        assert photo.description == element.findtext("description").strip()
        assert photo.page_url == element.findtext("urls/url").strip()
        assert (photo.image_path, photo.image_url) == (path.with_suffix(".jpg"), None)
        assert photo.licence in ("CC BY 2.0", "CC BY-SA 2.0")


def test_recorded_responses(reference):
    folder = reference / "flickr-api"
    reading = read_photos([folder])
    ids = {
        found
        for path in folder.rglob("*.xml")
        for found in re.findall(r'<photo id="(\d+)"', path.read_text("utf-8"))
    }
    search = json.loads((folder / "json/photos.search.extras.openverse.json").read_bytes())
    ids |= {"26069027966", *(photo["id"] for photo in search["photos"]["photo"])}
    videos = {"4960396261", "52052991809"}
    assert sorted(photo.id for photo in reading.records) == sorted(ids - videos)
    assert sorted(photo.id for photo in iter_photos(folder)) == sorted(ids - videos)
    assert not any("=" in tag for photo in reading.records for tag in photo.tags)
    warnings = " ".join(reading.warnings)
    for text in (
        *videos,
        "Photo not found",
        "Permission denied",
        "error.100",
        "error.201",
        "licenses.getInfo.xml",
    ):
        assert text in warnings


def test_licence_names_are_flickrs(reference):
    listed = ElementTree.parse(reference / "flickr-api/xml/licenses.getInfo.xml").iter("license")
    assert {licence.get("id"): licence.get("name") for licence in listed} == LICENCES


def test_an_error_alone_is_an_error(tmp_path):
    (tmp_path / "a.json").write_text('{"stat": "fail", "code": 100, "message": "Invalid API Key"}')
    with pytest.raises(InputError, match=r"error 100.*Invalid API Key.*a\.json"):
        read_photos([tmp_path / "a.json"])


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SEARCH),
        f"jsonFlickrApi({json.dumps(SEARCH)})",
        json.dumps([SEARCH, SEARCH], indent=1),
        f"{json.dumps(SEARCH)}\n{json.dumps(SEARCH)}\n",
        json.dumps(SEARCH["photos"]),
        json.dumps([RESULT]),
    ],
    ids=["plain", "callback", "list", "lines", "page", "results"],
)
def test_a_search_however_it_was_saved(tmp_path, text):
    (tmp_path / "saved").write_text(text)
    (photo,) = read_photos([tmp_path / "saved"]).records
    assert (photo.id, photo.title, photo.tags, photo.description) == ("7", "2007", ["old"], None)
    assert photo.image_url == "https://live.staticflickr.com/1/7_s_b.jpg"
    assert photo.page_url == "https://www.flickr.com/photos/1@N0/7/"
    assert photo.licence == "Flickr licence 99"


def test_getinfo_goes_before_a_search_and_a_table_adds_to_both(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(SEARCH))
    (tmp_path / "b.xml").write_text(INFO, "utf-16")
    (tmp_path / "topics.csv").write_text("photo_id,topic,licence\n7,cities,Mine\n")
    reading = read_photos([tmp_path])
    (photo,) = reading.records
    assert (photo.title, photo.owner, photo.topic, photo.licence) == (
        "Full",
        "owner1",
        "cities",
        "Mine",
    )
    assert (photo.tags, photo.shown_tags) == (["newyork", "♥"], ["New York", "♥"])
    assert any("licence in photos tables replaces" in warning for warning in reading.warnings)


def test_runs_in_the_folder_do_not_become_the_owners_tags(reference):
    reading = read_photos([reference / "flickr-cars-runs", reference / "flickr-cars"])
    assert reading.records == read_photos([reference / "flickr-cars"]).records
    assert any(
        "look like runs" in warning and "vote+.jsonl" in warning for warning in reading.warnings
    )


@pytest.mark.parametrize("name", ["7.png", "7_s_z.jpg", "info.jpg"])
def test_the_image_beside_a_response_is_found(tmp_path, name):
    (tmp_path / "info.xml").write_text(INFO, "utf-8")
    for image in (name, "77.jpg"):
        (tmp_path / image).write_bytes(b"x")
    assert [photo.image_path for photo in read_photos([tmp_path / "info.xml"]).records] == [
        tmp_path / name
    ]


def test_a_missing_image_among_others_is_a_warning(reference, tmp_path):
    for path in sorted((reference / "flickr-cars").iterdir())[1:4]:
        shutil.copy(path, tmp_path)
    (warning,) = read_photos([tmp_path]).warnings
    assert "without an image file" in warning
    assert "1408706779" in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INFO[:-20], r"a\.xml, line 3: the XML is cut off"),
        (INFO.replace('id="7"', ""), r"a\.xml: the photo id is empty"),
        (
            INFO.replace("<tags>", '<urls><url type="photopage">javascript:x</url></urls><tags>'),
            "not a web address",
        ),
    ],
    ids=range(3),
)
def test_bad_responses(tmp_path, text, message):
    (tmp_path / "a.xml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_photos([tmp_path])


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda _: f"<!DOCTYPE rsp [{LAUGHS}]><rsp>&e10;</rsp>", "DOCTYPE"),
        (
            lambda own: f'<!DOCTYPE rsp [<!ENTITY e SYSTEM "{own.as_uri()}">]><rsp>&e;</rsp>',
            "DOCTYPE",
        ),
        (lambda _: "<rsp>" + "<a>" * 2_000_000, "nested more than"),
        (lambda _: '{"stat": "ok", "photos":' + "[" * 2_000_000, "nested more than"),
        (lambda _: "<rsp>" + "<a/>" * 4_000_000, "elements"),
        (lambda _: "<rsp>" + "x" * 17_000_000, "larger than 16 MB"),
    ],
    ids=["entities", "external", "deep-xml", "deep-json", "wide", "large"],
)
def test_hostile_responses_are_refused_quickly(tmp_path, make, message):
    (tmp_path / "a.xml").write_text(make(tmp_path / "a.xml"))
    assert message in run_capped("scoring.read.photos:read_photos", tmp_path / "a.xml")
