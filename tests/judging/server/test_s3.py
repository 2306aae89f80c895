"""Files in S3-compatible storage."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judging.jobs.lifecycle import discard_job
from judging.models import Study
from judging.photos.removal import remove_photos
from judging.server.checks import check_deployment
from judging.server.environment import file_storage
from judging.studies.deletion import delete_study
from tests.cast import command, join, picture, start
from tests.loopback import loopback_server

pytestmark = pytest.mark.either_database


@pytest.fixture
def store_in(db, settings, monkeypatch):
    def store_in(url):
        monkeypatch.setenv("TAGPOOL_STORAGE_URL", url)
        settings.STORAGES = settings.STORAGES | {"default": file_storage()}

    return store_in


def test_deleting_takes_all_of_its_own_files_and_no_others(s3, store_in, tmp_path):
    def folders():
        return sorted(re.findall(r"<Key>own/(images/\d+|uploads)/", s3.listing()))

    store_in(s3.url.replace("/lab", "/own"))
    for number in range(3):
        picture(tmp_path / f"p{number}.png", (80 * number, 0, 0))
    # One's folder is the start of the other's.
    study, other = (Study.objects.create(pk=pk, slug=f"s{pk}") for pk in (91, 910))
    for each in (study, other):
        command("import_photos", each.slug, tmp_path)
    admin = join(study, "admin-1", "admin")
    jobs = [start(admin, "import_runs", files=[SimpleUploadedFile("a.run", b"x")]) for _ in "ab"]
    assert folders() == ["images/91"] * 3 + ["images/910"] * 3 + ["uploads"] * 2

    remove_photos(study=study, photos=study.photos.filter(key="p0"))
    discard_job(job=jobs[0])
    assert folders() == ["images/91"] * 2 + ["images/910"] * 3 + ["uploads"]
    delete_study(study=study, typed_name="s91")
    assert folders() == ["images/910"] * 3


def test_a_key_that_may_not_list_the_bucket_is_told_so(store_in):
    with loopback_server() as bucket:
        # What S3 answers for a missing file to a key without s3:ListBucket.
        bucket.head_status = 403
        store_in(bucket.url.replace("//", "//key:secret@") + "/tags")
        [error] = [found for found in check_deployment() if found.id == "tagpool.E002"]
    assert "refuses access" in error.msg
    assert "s3:ListBucket" in error.msg
