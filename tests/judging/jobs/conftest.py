import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.jobs.worker import run_ready_jobs
from judging.models import Job
from tests.cast import signed_in


@pytest.fixture
def upload(transactional_db, admin):
    """Post files to a page, let the worker run, and return the job."""

    def post(page, files, field="files", member=admin, **fields):
        files = [SimpleUploadedFile(name, data) for name, data in files.items()]
        answer = signed_in(member).post(reverse(page, args=["shore"]), {field: files, **fields})
        assert answer.status_code == 302, answer.text
        run_ready_jobs()
        return Job.objects.latest("pk")

    return post
