"""A background job's page: its progress, what it understood, and what it did."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.jobs.access import job_for, may_decide, own_job_for
from judging.jobs.forms import sent_hint_files
from judging.jobs.lifecycle import confirm_job, discard_job, read_again
from judging.jobs.operations import operations
from judging.jobs.reading_form import ReadingForm
from judging.models import Job, Member, Role
from judging.models.jobs import JobState
from judging.people.access import member_for
from judging.web.pages import paged, refusal_shown, study_page


def _job_for(request: HttpRequest, slug: str, handle: str) -> tuple[Member, Job]:
    member = member_for(request.user, slug, Role.RESEARCHER)
    find = own_job_for if request.method == "POST" else job_for
    return member, find(member, handle)


@never_cache
def job_page(request: HttpRequest, slug: str, handle: str) -> HttpResponse:
    member, job = _job_for(request, slug, handle)
    kind = operations()[job.kind]
    decides = may_decide(member, job)
    form = ReadingForm(job) if job.can_read_again and decides else None
    if "read_again" in request.POST:
        # Without a form, this is the second half of a double click.
        form = form and ReadingForm(job, request.POST, request.FILES)
        if not form or _read_again(job, form):
            return redirect(job)
    elif request.method == "POST":
        with refusal_shown(request):
            if "discard" in request.POST:
                discard_job(job=job)
                return redirect(kind.page, slug)
            confirmed = request.POST.getlist("confirmed")
            confirm_job(job=job, confirmed=confirmed, seen=request.POST.get("seen"))
            if job.dry_run:
                messages.warning(
                    request,
                    "Nothing was stored, since the study changed after this preview was made. "
                    "Look at the new one, and confirm again.",
                )
        return redirect(job)
    problems = paged(request, job.summary.get("problems", []))
    context = {"job": job, "kind": kind, "problems": problems, "form": form, "decides": decides}
    return study_page(request, member, "jobs/job", tab=kind.page, **context)


def _read_again(job: Job, form: ReadingForm) -> Job | None:
    """Start it if the form is sound. Otherwise the form shows why not."""
    if form.is_valid():
        with refusal_shown(form):
            return read_again(job=job, changes=form.changes(), hint_files=sent_hint_files(form))
    return None


@require_safe
@never_cache
def job_progress(request: HttpRequest, slug: str, handle: str) -> JsonResponse:
    _, job = _job_for(request, slug, handle)
    return progress_of(job)


def progress_of(job: Job) -> JsonResponse:
    return JsonResponse(
        {
            "active": job.is_active,
            "queued": job.state == JobState.QUEUED,
            "stage": job.stage,
            "done": job.done,
            "total": job.total,
        }
    )
