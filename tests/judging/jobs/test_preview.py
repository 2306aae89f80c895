"""The preview of an upload: what was understood, and reading it in another way."""

import io
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from judging.jobs.lifecycle import end_abandoned_jobs
from judging.models import Job, Judgment
from tests.cast import signed_in
from tests.judging.jobs.visitor import answer, waiting_uploads

TWO_GUESSES = b"photo_id,tags,second_try\np1,sea boat,fog\np2,car,taxi road\n"


def rankings(study, system):
    return dict(study.runs.get(system=system).rankings.values_list("photo__key", "tags"))


def matrix():
    file = io.BytesIO()
    np.save(file, np.array([[0.1, 0.9, 0.5], [0.7, 0.2, 0.3]]))
    return file.getvalue()


def test_it_names_the_layout_and_shows_the_first_photos(upload, admin):
    job = upload("runs", {"mine.csv": b"photo_id,tag,score\np1,<b>,1\np1,sea,2\np2,car,1\n"})
    page = signed_in(admin).get(job.get_absolute_url()).text
    assert job.summary["preview"][1:] == [["p1", "sea · <b>"], ["p2", "car"]]
    assert "sea · &lt;b&gt;" in page
    assert "<strong>long</strong>" in page
    assert 'value="triples"' in page
    assert 'value="qrels"' not in page and 'value="judgments"' not in page


def test_another_column_is_read_from_the_same_upload(upload, study, admin, settings):
    job = upload("runs", {"mine.csv": TWO_GUESSES})
    first_reading = str(job.task_id)
    answer(job, admin, read_again="", column_tags="second_try")
    assert job.summary["preview"][1] == ["p1", "fog"]

    assert "Check them again" in answer(job, admin, seen=first_reading).text
    assert job.state == "review"
    answer(job, admin, seen=str(job.task_id))
    assert rankings(study, "mine") == {"p1": ["fog"], "p2": ["taxi", "road"]}
    assert waiting_uploads(settings) == []


def test_a_refused_matrix_gets_its_names_afterwards(upload, study, researcher, settings):
    job = upload("runs", {"mine.npy": matrix()}, member=researcher)
    assert job.state == "failed"
    # Hint files may share a name, and a later one replaces a wrong one.
    names = {"vocabulary": b"a\nb\n", "ids": b"p2\np1\n"}
    answer(
        job, researcher, read_again="", **{k: SimpleUploadedFile("l.txt", names[k]) for k in names}
    )
    assert job.state == "failed"
    assert str(settings.TEMP_DIR) not in job.error
    vocabulary = SimpleUploadedFile("l.txt", b"sea\nsun\nfog\n")
    answer(job, researcher, read_again="", vocabulary=vocabulary)
    answer(job, researcher)
    assert rankings(study, "mine") == {"p2": ["sun", "fog", "sea"], "p1": ["sea", "fog", "sun"]}


def test_a_scale_of_ones_own_and_an_encoding(upload, admin):
    table = "photo_id,tag,grade\np1,море,3\np1,sea,2\n".encode("cp1251")
    job = upload("judgments", {"grades.csv": table}, field="file")
    assert job.state == "failed"
    page = answer(job, admin, read_again="", encoding="no such")
    assert "encoding cannot be" in page.text
    answer(job, admin, read_again="", encoding="cp1251", min_grade=3)
    answer(job, admin)
    assert dict(Judgment.objects.values_list("tag", "grade")) == {"море": "good", "sea": "not_good"}


def test_a_double_click_reads_once_more(upload, admin):
    job = upload("runs", {"mine.csv": TWO_GUESSES})
    client, form = signed_in(admin), {"read_again": "", "column_tags": "second_try"}
    pages = [client.post(job.get_absolute_url(), form, follow=True) for _ in range(2)]
    assert all("notice error" not in page.text for page in pages)
    assert job.tasks().model.objects.ready().count() == 1


@pytest.mark.parametrize("days", [6, 8])
def test_a_refused_upload_is_kept_for_a_week(upload, admin, settings, days):
    job = upload("runs", {"mine.npy": matrix()})
    Job.objects.update(updated_at=timezone.now() - timedelta(days=days))
    end_abandoned_jobs()
    page = signed_in(admin).get(job.get_absolute_url()).text
    assert ("Read again" in page) == bool(waiting_uploads(settings)) == (days < 7)
    assert "Failed." in page
