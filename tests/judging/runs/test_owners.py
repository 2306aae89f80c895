"""Who may replace a run, and a preview that is older than the run."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from judging.jobs.worker import run_ready_jobs
from judging.people.members import invite, remove_member
from judging.people.options import Invitation
from scoring.errors import InputError
from tests.cast import add_runs, command, join, signed_in, start
from tests.forms import Browser

pytestmark = pytest.mark.django_db(transaction=True)


def run(member, operation, **options):
    job = start(member, operation, **{"review": False, "replace": True, **options})
    run_ready_jobs()
    job.refresh_from_db()
    return job


def upload(member, system, tag, **options):
    file = SimpleUploadedFile(f"{system}.csv", f"photo_id,tag\np1,{tag}\n".encode())
    return run(member, "import_runs", files=[file], **options)


def stored(study, system):
    run = study.runs.get(system=system)
    return run.owner, run.rankings.first().tags


def test_a_run_is_replaced_by_its_owner_an_admin_or_a_command(study, admin, researcher, tmp_path):
    rival = join(study, "researcher-2", "researcher")
    upload(researcher, "gamma", "first")
    assert 'belongs to "researcher-1"' in upload(rival, "gamma", "theirs").error
    assert upload(rival, "gamma", "first").state == "done"
    assert stored(study, "gamma") == (researcher, ["first"])
    for member in (researcher, admin):
        upload(member, "gamma", member.role)
        assert stored(study, "gamma") == (researcher, [member.role])
    (file := tmp_path / "gamma.csv").write_text("photo_id,tag\np1,command\n")
    command("import_runs", "shore", file, "--replace")
    assert stored(study, "gamma") == (researcher, ["command"])

    upload(rival, "alpha", "anyone")
    assert stored(study, "alpha") == (None, ["anyone"])
    listed = signed_in(rival).get("/api/v1/studies/shore/runs/").json()["results"]
    assert [run["owner"] for run in listed] == [None, None, "researcher-1"]

    remove_member(member=researcher)
    with pytest.raises(InputError, match="whose work is in the study"):
        invite(study=study, invitation=Invitation(names=["researcher-1"]))


def test_baseline_runs_have_owners(study, admin, researcher):
    run(admin, "recommend", strategies=["vote"])
    assert study.runs.get(system="vote").owner == admin
    assert "belongs to" in run(researcher, "recommend", strategies=["vote"], m=3).error
    run(researcher, "recommend", strategies=["vote"], m=3, prefix="my-")
    assert study.runs.get(system="my-vote").owner == researcher


def test_a_researcher_cannot_decide_on_anothers_upload(admin, researcher):
    job, client = upload(admin, "alpha", "new", review=True), signed_in(researcher)
    assert "Import these runs" not in client.get(job.get_absolute_url()).text
    for name in ("job", "api_confirm_job", "api_discard_job"):
        path = reverse(name, args=["shore", job.handle])
        assert client.post(path, {}, "application/json").status_code == 403
    job.refresh_from_db()
    assert job.state == "review"


def test_an_old_preview_does_not_overwrite_a_newer_run(study, admin):
    browser = Browser(admin)
    page = upload(admin, "alpha", "older", review=True).get_absolute_url()
    old = browser.form(page, "Import these runs")
    upload(admin, "alpha", "newer")
    assert "the study changed after this preview" in old.send().text
    run_ready_jobs()
    assert stored(study, "alpha") == (None, ["newer"])
    browser.form(page, "Import these runs").send()
    run_ready_jobs()
    assert stored(study, "alpha") == (None, ["older"])


def test_an_old_page_does_not_remove_a_newer_run(study, admin):
    path = reverse("remove_run", args=["shore", study.runs.get(system="alpha").pk])
    old = Browser(admin).form(path, "Remove the run")
    add_runs(study, {"alpha": ["newer"]}, replace=True)
    assert "changed after you opened the page" in old.send().text
    assert stored(study, "alpha") == (None, ["newer"])
