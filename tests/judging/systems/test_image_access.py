"""Who may name which model, and Tagpool without the extra `models`. No model runs here."""

import subprocess
import sys

import pytest
from django.urls import reverse

from judging.jobs.running import time_left
from judging.models import Job
from scoring.errors import InputError
from tests.cast import command, signed_in
from tests.judging.api.script import Script

pytestmark = pytest.mark.either_database

ZERO_SHOT = {"strategies": ["zero-shot"]}


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)


@pytest.mark.parametrize("model", ["someone/model", "/some/folder"])
def test_only_a_site_admin_names_a_model_outside_the_short_list(admin, model):
    requests = {"recommend/": ZERO_SHOT | {"models": [model]}, "predict/": {"model": model}}
    script = Script(admin)
    for path, body in requests.items():
        assert "Only a site admin" in script.send("post", path, body, 403)["detail"]
    assert not Job.objects.exists()

    admin.account.is_superuser = True
    admin.account.save()
    for path, body in requests.items():
        script.send("post", path, body, 202)
    assert [job.tasks().get().queue_name for job in Job.objects.all()] == ["models"] * 2


def test_the_page_of_the_other_baselines_starts_no_model(researcher):
    page = signed_in(researcher).post(reverse("recommend", args=["shore"]), ZERO_SHOT)
    assert "Select a valid choice" in page.text
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    "line",
    [
        "predict shore",
        "recommend shore --strategy zero-shot",
        "recommend shore --strategy vote --strategy image-classifier",
    ],
)
def test_without_the_extra_a_command_says_what_to_install(study, no_extra, line):
    with pytest.raises(InputError, match=r'pip install "\.\[models\]"'):
        command(*line.split())
    assert study.runs.count() == 2


def test_without_the_extra_pages_and_jobs_say_so_and_the_rest_works(researcher, no_extra):
    for name in ("recommend_from_images", "predict"):
        page = signed_in(researcher).get(reverse(name, args=["shore"])).text
        assert "Image models are not installed here" in page
        assert 'class="primary"' not in page
    script = Script(researcher)
    assert ".[models]" in script.job("predict/", "failed")["error"]
    assert script.job("recommend/")["summary"]["headline"] == "4 runs stored."


@pytest.mark.slow
def test_starting_tagpool_loads_nothing_for_models():
    code = (
        "import django, sys; django.setup(); import judging.urls, scoring.baselines\n"
        "from judging.jobs.operations import operations; operations(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "judging.systems.predicting" in loaded
    assert not {"torch", "transformers", "huggingface_hub"} & set(loaded)


@pytest.mark.parametrize(
    ("done", "total", "seconds", "text"),
    [
        (10, 100, 2, ""),
        (0, 100, 60, ""),
        (10, None, 60, ""),
        (90, 100, 60, ", less than a minute left"),
        (10, 100, 60, ", about 9 minutes left"),
        (10, 2410, 60, ", about 4 hours left"),
    ],
)
def test_a_job_tells_the_time_left_once_it_knows_its_pace(done, total, seconds, text):
    assert time_left(done, total, seconds) == text
