"""Importing and removing photos."""

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from judging.assessing.assignments import claim_photo
from judging.models import Judgment
from judging.photos.removal import remove_photos
from judging.runs.pool import build_pool
from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from tests.cast import RUNS, add_photos, add_runs, command, grade, join, judge_all, picture

pytestmark = pytest.mark.django_db


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_importing_again_updates_only_what_the_file_gives(study):
    before = study.photos.get(key="p1")
    summary = add_photos(
        study, PhotoRecord("p1", owner="owner1"), PhotoRecord("p2"), PhotoRecord("p9")
    )
    after = study.photos.get(key="p1")
    assert summary.data == {"photos": 3, "added": 1, "updated": 1, "unchanged": 1}
    assert (after.pk, after.handle, after.image, after.title) == (
        before.pk,
        before.handle,
        before.image,
        "Photo 1",
    )
    assert after.owner == "owner1"


def test_broken_images_are_all_listed_and_nothing_is_stored_until_the_admin_goes_on(
    make_study, tmp_path, settings
):
    study = make_study(photos=0)
    (tmp_path / "text.jpg").write_text("not an image")
    records = [
        PhotoRecord("fine", image_path=picture(tmp_path / "fine.png")),
        PhotoRecord("text", image_path=tmp_path / "text.jpg"),
        PhotoRecord("gone", image_path=tmp_path / "gone.jpg"),
    ]
    with pytest.raises(InputError, match=r"(?s)text\.jpg.*gone\.jpg.*--skip-broken"):
        add_photos(study, *records)
    assert (study.photos.count(), stored_files(settings)) == (0, [])

    add_photos(study, *records, skip_broken=True)
    add_runs(study, RUNS)
    build_pool(study=study)
    assert [assignment.photo.key for assignment in judge_all(join(study, "a"))] == ["fine"]


def test_a_judged_photos_image_is_replaced_only_when_confirmed(study, assessor, tmp_path):
    assignment = claim_photo(member=assessor)
    grade(assignment, "good")
    judged, red = assignment.photo, picture(tmp_path / "red.png", (255, 0, 0))
    add_photos(study, PhotoRecord(study.photos.exclude(pk=judged.pk).first().key, image_path=red))
    with pytest.raises(InputError, match="--replace-images"):
        add_photos(study, PhotoRecord(judged.key, image_path=red))
    assert study.photos.get(pk=judged.pk).image == judged.image

    add_photos(study, PhotoRecord(judged.key, image_path=red), replace_images=True)
    replaced = study.photos.get(pk=judged.pk)
    with default_storage.open(replaced.image) as file:
        assert Image.open(file).getpixel((5, 5))[0] > 240
    assert replaced.image_src != judged.image_src
    assert Judgment.objects.count() == 5


def test_an_address_does_not_displace_a_local_image_and_the_summary_says_so(study):
    summary = add_photos(study, PhotoRecord("p1", image_url="https://example.org/p1.jpg"))
    assert study.photos.get(key="p1").image
    assert any("local image" in note for note in summary.notes)


def test_importing_the_original_again_keeps_a_hold_out(study):
    add_photos(study, PhotoRecord("p1", tags=["beach"], shown_tags=["Beach"], gold_tags=["sea"]))
    summary = add_photos(
        study, PhotoRecord("p1", title="New", tags=["beach", "sea"], shown_tags=["Beach", "Sea"])
    )
    photo = study.photos.get(key="p1")
    assert (photo.title, photo.tags, photo.shown_tags, photo.gold_tags) == (
        "New",
        ["beach"],
        ["Beach"],
        ["sea"],
    )
    assert "held out as gold" in summary.warnings[0]


def test_new_own_tags_in_a_study_that_drops_them_call_for_pooling_again(make_study):
    study = make_study(own_tags="drop")
    assert "Pool again" in add_photos(study, PhotoRecord("p1", tags=["sea"])).warnings[0]
    assert "Not pooled yet" in command("report", study.slug)[1]


def test_a_photo_that_gains_an_image_is_offered(make_study, tmp_path):
    study = make_study(photos=0)
    add_photos(study, PhotoRecord("p1"))
    add_runs(study, RUNS)
    build_pool(study=study)
    assessor = join(study, "a")
    assert claim_photo(member=assessor) is None
    add_photos(study, PhotoRecord("p1", image_path=picture(tmp_path / "p.png")))
    assert claim_photo(member=assessor).photo.key == "p1"


def test_only_photos_without_grades_can_be_removed(study, assessor):
    assignment = claim_photo(member=assessor)
    grade(assignment, "good")
    summary = remove_photos(study=study, photos=study.photos.all())
    assert (summary.data, list(study.photos.all())) == ({"removed": 2}, [assignment.photo])
    assert default_storage.exists(assignment.photo.image)
    assert {run.photo_count for run in study.runs.all()} == {1}
