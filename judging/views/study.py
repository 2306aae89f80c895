"""A study's first page, and its settings."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from judging.forms.studies import SettingsForm
from judging.models import Role
from judging.people.access import account_of, member_for
from judging.people.accounts import may_set_password
from judging.queue.claims import broken_reports
from judging.queue.progress import study_progress
from judging.services.steps import study_steps
from judging.services.studies import SETTINGS, update_study
from judging.views.jobs import recent_jobs
from judging.web.pages import refusal_shown, study_page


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
        "setup/overview",
        progress=progress,
        steps=[(step, member.may(step.role)) for step in steps],
        next_step=next(step for step in steps if not step.done),
        jobs=recent_jobs(member),
        broken=broken_reports(member.study).count() if member.is_admin else 0,
        needs_password=may_set_password(account_of(request.user)),
    )


def settings(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    form = SettingsForm(request.POST or None, initial={name: getattr(member.study, name) for name in SETTINGS})
    if form.is_valid():
        with refusal_shown(form):
            study = update_study(study=member.study, **form.cleaned_data)
            again = study.pool_outdated and study.runs.exists()
            messages.success(request, "Settings saved." + (" Pool the runs to apply them." if again else ""))
            return redirect(study)
    return study_page(request, member, "setup/settings", form=form)
