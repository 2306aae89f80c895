"""Uploads as background jobs, and the cost of list pages."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from judging.models import Assignment, Judgment
from judging.runs.pool import build_pool
from tests.cast import add_runs, join, judge_all, picture, signed_in
from tests.judging.jobs.visitor import answer, waiting_uploads


def test_a_zip_is_reviewed_then_stored_once_its_broken_images_are_accepted(
    upload, study, admin, tmp_path, settings
):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("set/photos.csv", "photo_id,image\nn1,a.png\nn2,b.png\nn3,c.png\n")
        packed.write(picture(tmp_path / "a.png"), "set/a.png")
        packed.writestr("set/b.png", "broken")
    job = upload("photos", {"set.zip": archive.getvalue()})
    page = signed_in(admin).get(job.get_absolute_url()).text
    assert (job.state, study.photos.count()) == ("review", 3)
    assert all(text in page for text in ("3 new", "b.png", "c.png"))
    assert str(settings.TEMP_DIR) not in page

    assert "not confirmed" in answer(job, admin).text
    answer(job, admin, confirmed="skip_broken")
    assert (job.state, study.photos.count(), study.photos.filter(image="").count()) == (
        "done",
        6,
        2,
    )
    assert "not waiting" in answer(job, admin, confirmed="skip_broken").text
    assert waiting_uploads(settings) == []


def test_an_uploaded_table_cannot_name_a_file_on_the_server(upload, study, tmp_path):
    table = f"photo_id,image\nn1,{picture(tmp_path / 'secret.png')}\n"
    job = upload("photos", {"photos.csv": table.encode()})
    assert job.state == "failed"
    assert "line 2" in job.error


def test_a_bad_run_fails_with_its_file_and_line(upload, study, admin, settings):
    job = upload(
        "runs",
        {"vote.csv": b"photo_id,rank,tag\np1,1,sea\np1,1st,sun\n", "ok.json": b'{"p1": ["a"]}'},
    )
    assert (job.state, study.runs.count()) == ("failed", 2)
    assert job.error.startswith("vote.csv, line 3")
    answer(job, admin, discard="")
    assert waiting_uploads(settings) == []


def test_a_researcher_adds_lines_of_tags_with_their_ids(upload, study, researcher):
    ids = SimpleUploadedFile("ids.txt", b"p2\np1\n")
    job = upload(
        "runs", {"lines.txt": b"sea sun\nboat\n"}, member=researcher, ids=ids, system="mine"
    )
    answer(job, researcher)
    rankings = study.runs.get(system="mine").rankings.values_list("photo__key", "tags")
    assert dict(rankings) == {"p2": ["sea", "sun"], "p1": ["boat"]}


def test_a_discarded_upload_stores_nothing_and_is_the_admins_alone(
    upload, admin, researcher, settings
):
    job = upload("judgments", {"grades.csv": b"photo_id,tag,grade\np1,sea,good\n"}, field="file")
    assert answer(job, researcher).status_code == 403
    answer(job, admin, discard="")
    assert (job.state, Judgment.objects.count(), waiting_uploads(settings)) == ("discarded", 0, [])


@pytest.mark.parametrize(
    "page",
    [
        "study",
        "photos",
        "runs",
        "pool",
        "people",
        "dashboard",
        "adjudication",
        "history",
        "broken_images",
    ],
)
def test_a_list_page_makes_as_many_queries_for_many_rows_as_for_one(make_study, page):
    def queries(size):
        study = make_study(f"size{size}", photos=size, overlap=2)
        add_runs(study, {f"system{n}": ["sea"] for n in range(size)})
        build_pool(study=study)
        people = [join(study, f"a{n}") for n in range(size + 1)]
        judge_all(people[0]), judge_all(people[1], lambda photo, tag: "not_good")
        study.assignments.filter(member=people[0]).update(state=Assignment.State.BROKEN)
        admin = join(study, "boss", "admin")
        for _ in range(size):
            study.jobs.create(member=admin, kind="pool", finished=True)
        client = signed_in(admin)
        with CaptureQueriesContext(connection) as captured:
            response = client.get(reverse(page, args=[study.slug]))
        assert response.status_code == 200
        assert ('rel="next"' in response.text) == (size > 1 and page not in ("study", "pool"))
        return len(captured)

    assert queries(1) == queries(55)
