"""The list of studies; a study's first page; creating, setting and deleting one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from judging.db.seen import Outdated, fingerprint, require_seen
from judging.jobs.access import recent_jobs
from judging.models import Judgment, Role
from judging.people.access import (
    account_of,
    creator_of_studies,
    may_create_studies,
    member_for,
    studies_for,
)
from judging.people.accounts import may_set_password
from judging.queue.claims import broken_reports
from judging.queue.progress import study_progress
from judging.studies.budget import budget_news
from judging.studies.deletion import delete_study
from judging.studies.editing import create_study, update_study
from judging.studies.forms import DeletionForm, NewStudyForm, SettingsForm
from judging.studies.options import SETTINGS
from judging.studies.steps import next_step, study_steps
from judging.web.pages import paged, posted_form, refusal_shown, study_page
from scoring.errors import InputError


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, None)
    if not member.may(Role.RESEARCHER):
        return redirect("judge", slug)
    progress = study_progress(member.study)
    steps = study_steps(member.study, progress)
    return study_page(
        request,
        member,
        "studies/overview",
        progress=progress,
        spent=progress.spent(member.study),
        steps=[(step, member.may(step.role)) for step in steps],
        next_step=next_step(steps),
        jobs=recent_jobs(member),
        broken=broken_reports(member.study).count() if member.is_admin else 0,
        needs_password=may_set_password(account_of(request.user)),
    )


def settings(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    present = {name: getattr(member.study, name) for name in SETTINGS}
    form = SettingsForm(request.POST or None, present=present)
    if form.is_valid():
        try:
            study = update_study(study=member.study, **form.cleaned_data)
        except Outdated as error:
            messages.error(request, str(error))
            form = SettingsForm(present=present, edits=error.edits)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            said = ["Settings saved."]
            if form.cleaned_data["seen"] not in (None, present):
                said.append("What was changed after you opened the page has been kept.")
            if study.budget not in (None, present["budget"]) and study.drawing:
                said.append(budget_news(study))
            if study.pool_outdated and study.runs.exists():
                said.append("Pool the runs to apply them.")
            messages.success(request, " ".join(said))
            return redirect(study)
    return study_page(request, member, "studies/settings", form=form)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    page, may_create = paged(request, studies_for(request.user)), may_create_studies(request.user)
    if page.paginator.count == 1 and not may_create:
        return redirect(page[0])
    return render(request, "judging/studies/home.html", {"page": page, "may_create": may_create})


def new_study(request: HttpRequest) -> HttpResponse:
    account = creator_of_studies(request.user)
    form = NewStudyForm(request.POST or None)
    if form.is_valid():
        with refusal_shown(form):
            return redirect(create_study(admin=account, **form.cleaned_data))
    return render(request, "judging/studies/new.html", {"form": form})


def delete(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    counts = {
        "photos": study.photos.count(),
        "runs": study.runs.count(),
        "judgments": Judgment.objects.filter(photo__study=study).count(),
    }
    present = fingerprint(study.created_at, counts)
    form = posted_form(DeletionForm, request)
    if form.is_valid():
        with refusal_shown(form):
            require_seen(request.POST.get("seen"), present, "What the study holds")
            delete_study(study=study, typed_name=form.cleaned_data["name"])
            messages.success(request, f"The study {slug} has been deleted.")
            return redirect("home")
    return study_page(request, member, "studies/delete", form=form, seen=present, **counts)
