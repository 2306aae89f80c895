import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from PIL import Image

from judging.photos import remote_images
from judging.photos.importing import import_photos
from judging.photos.options import FetchOptions
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError
from tests.cast import command, picture
from tests.loopback import loopback_server, skip_waits

KEY = "0123456789abcdef0123456789abcdef"


@pytest.fixture
def server(monkeypatch):
    skip_waits(monkeypatch)
    monkeypatch.setenv("FLICKR_API_KEY", KEY)
    with loopback_server() as server:
        yield server


@pytest.fixture
def linked(make_study, server):
    """A study whose photos are named after the paths of their images on the server."""

    def make(answers):
        server.answers = {f"/{name}": list(given) for name, given in answers.items()}
        study = make_study(photos=0)
        photos = Reading([PhotoRecord(name, image_url=f"{server.url}/{name}") for name in answers])
        import_photos(study=study, photos=photos)
        return study, photos

    return make


def failing(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with pytest.raises(InputError) as error:
        call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), f"{err.getvalue()}{error.value}"


def test_a_fetched_table_can_be_imported(server, reference, make_study, tmp_path):
    server.answers["/"] = [
        (reference / "flickr-api/xml/photos.search.sunset.page1.n10.xml").read_bytes()
    ]
    table = tmp_path / "found.csv"
    out, err = command(
        "fetch_flickr", "sunset", "-o", table, "--licence", "all", "--api-url", server.url
    )
    assert "10 photos written" in out
    assert KEY not in out + err + table.read_text("utf-8")
    study = make_study(photos=0)
    command("import_photos", study.slug, table)
    photo = study.photos.get(key="24995918722")
    assert (photo.title, photo.topic, photo.licence) == ("Freedom", "sunset", "All Rights Reserved")
    assert photo.tags[-1] == "ilce7m2"
    assert photo.image_url.endswith("_b.jpg")


def test_a_broken_off_search_keeps_its_photos_and_spares_the_earlier_table(
    server, reference, tmp_path
):
    server.answers["/"] = [
        (reference / "flickr-api/json/photos.search.extras.openverse.json").read_bytes(),
        500,
    ]
    (tmp_path / "a.csv").write_text("earlier")
    out, err = failing(
        "fetch_flickr", "sea", "sun", "-o", tmp_path / "a.csv", "--api-url", server.url
    )
    assert 'The search for "sun" failed' in err
    assert "a.partial.csv" in out
    assert "49514337848" in (tmp_path / "a.partial.csv").read_text("utf-8")
    assert (tmp_path / "a.csv").read_text() == "earlier"


def test_bad_arguments_cost_no_call(server, tmp_path, monkeypatch):
    start = ["fetch_flickr", "sea", "--api-url", server.url, "-o"]
    assert "cannot be written" in failing(*start, tmp_path)[1]
    assert "not a Flickr licence" in failing(*start, tmp_path / "a.csv", "--licence", "gpl")[1]
    monkeypatch.delenv("FLICKR_API_KEY")
    assert "Set FLICKR_API_KEY" in failing(*start, tmp_path / "a.csv")[1]
    assert server.requests == []


def test_images_are_copied_failures_listed_and_only_those_tried_again(linked, server, tmp_path):
    image = picture(tmp_path / "a.png").read_bytes()
    gone = (302, {"Location": "/photo_unavailable.png"})
    study, photos = linked(
        {"busy": [429, image], "late": [404, image], "page": [b"<html>"], "gone": [gone]}
    )
    server.answers["/photo_unavailable.png"] = [image]
    out, err = failing("fetch_images", study.slug, "--allow-private")
    assert "1 image copied, 3 failed" in out
    assert all(
        text in err
        for text in ("HTTP 404", "not a JPEG", "no longer available", f"{server.url}/late")
    )
    photo = study.photos.get(key="busy")
    assert photo.image_src.startswith("/")
    with default_storage.open(photo.image) as file:
        assert Image.open(file).format == "JPEG"

    server.requests.clear()
    data = json.loads(failing("fetch_images", study.slug, "--allow-private", "--format", "json")[0])
    assert (data["copied"], data["copied_before"]) == (1, 1)
    assert [failure["photo_id"] for failure in data["failed"]] == ["gone", "page"]
    assert "/busy" not in [request.path for request in server.requests]

    assert import_photos(study=study, photos=photos).data["unchanged"] == 4
    assert study.photos.exclude(image="").count() == 2


def test_private_addresses_need_the_flag_and_the_size_limit_holds(linked, server, tmp_path):
    study, _ = linked({"a": [picture(tmp_path / "a.bmp").read_bytes()]})
    assert "--allow-private" in failing("fetch_images", study.slug)[1]
    assert server.requests == []
    assert (
        "larger than 0.001 MB"
        in failing("fetch_images", study.slug, "--allow-private", "--max-mb", "0.001")[1]
    )


def test_an_image_that_was_replaced_during_the_download_stays(linked, tmp_path):
    study, _ = linked({"a": [picture(tmp_path / "a.png").read_bytes()]})

    def replace(stage, done, total):
        if not done:
            study.photos.update(image="uploaded.jpg", image_url="")

    options = FetchOptions(allow_private=True)
    summary = remote_images.copy_remote_images(study=study, options=options, progress=replace)
    assert (summary.data["copied"], study.photos.get().image) == (0, "uploaded.jpg")
    assert default_storage.listdir(f"images/{study.pk}")[1] == []
