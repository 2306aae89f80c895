"""A job's state, which follows its task in django-tasks."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from judging.jobs.lifecycle import confirm_job, discard_job
from judging.jobs.worker import run_ready_jobs, tidy_up
from judging.models import Job
from judging.queue import workload
from scoring.errors import InputError
from tests.cast import add_runs, start

pytestmark = pytest.mark.django_db(transaction=True)


def state(job):
    return Job.objects.get(pk=job.pk).state


def take(job, ago=timedelta()):
    """As a worker does before it runs the job."""
    job.tasks().update(status="RUNNING", started_at=timezone.now() - ago)


def silent_for(job, time):
    Job.objects.filter(pk=job.pk).update(updated_at=timezone.now() - time)


def test_a_job_goes_through_review_and_keeps_its_result_when_its_tasks_are_gone(admin):
    job = start(admin, "pool")
    seen = [state(job)]
    run_ready_jobs()
    seen.append(state(job))
    seen.append(state(confirm_job(job=job)))
    run_ready_jobs()
    DBTaskResult.objects.update(started_at=timezone.now() - timedelta(days=8))
    tidy_up()
    assert [*seen, state(job)] == ["queued", "review", "queued", "done"]
    assert not DBTaskResult.objects.exists()
    assert Job.objects.get().summary["data"]["pooled"] == 15


def test_a_job_that_is_discarded_while_it_waits_never_runs(study, admin):
    add_runs(study, {"late": ["boat"]})
    job = discard_job(job=start(admin, "pool", review=False))
    run_ready_jobs()
    assert (state(job), study.runs.get(system="late").pooled) == ("discarded", False)


def test_only_a_dry_run_can_be_discarded_once_it_runs(admin):
    dry, real = start(admin, "pool"), start(admin, "pool", review=False)
    take(dry)
    take(real)
    assert state(discard_job(job=dry)) == "discarded"
    with pytest.raises(InputError, match="it is running"):
        discard_job(job=real)


def test_tidying_ends_only_what_was_abandoned_and_finishes_the_queue(study, admin):
    unreviewed = start(admin, "pool")
    run_ready_jobs()
    silent_for(unreviewed, timedelta(days=8))
    dead, lost, live, just_taken, waiting = (start(admin, "pool") for _ in range(5))
    for job in (dead, lost, just_taken, waiting):
        silent_for(job, timedelta(minutes=1))
    take(dead, ago=timedelta(minutes=1))
    take(live, ago=timedelta(minutes=1))
    take(just_taken)
    lost.tasks().delete()
    study.pools.update(**workload.STALE)
    tidy_up()
    assert [state(job) for job in (unreviewed, dead, lost)] == ["discarded", "failed", "failed"]
    assert [state(job) for job in (live, just_taken, waiting)] == ["running", "running", "queued"]
    assert list(study.pools.values_list("stale", "asked")) == [(False, 5)] * 3
