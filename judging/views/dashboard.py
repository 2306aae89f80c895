"""Following the judging: progress, assessors, agreement, history, and grades from elsewhere."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from judging.forms.uploads import JudgmentsForm
from judging.jobs.access import recent_jobs
from judging.jobs.lifecycle import start_job
from judging.models import Role
from judging.people.access import member_for
from judging.services import dashboard as figures
from judging.services.adjudication import grade_history
from judging.web.pages import paged, query_text, refusal_shown, study_page, upload_form


@require_safe
def dashboard(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    progress, agreement = figures.study_progress(study), figures.agreement(study)
    assessors = paged(request, figures.judging_members(study), parameter="assessors")
    with_others = {row.assessor: row for row in agreement.assessors}
    topics = figures.topic_progress(study)
    return study_page(
        request,
        member,
        "quality/dashboard",
        progress=progress,
        pace=figures.current_pace(study, progress.grades_left),
        agreement=agreement,
        pairs=paged(request, agreement.pairs, 20, "pairs"),
        assessors=assessors,
        work=[(work, with_others.get(work.member.name)) for work in figures.assessor_work(list(assessors))],
        topics=paged(request, list(topics.items()) if any(topics) else [], 20, "topics"),
        gaps=figures.topic_gaps(study),
        broken=figures.broken_reports(study).count(),
    )


@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    changes = grade_history(member.study)
    wanted = {name: query_text(request, name) for name in ("assessor", "photo", "tag")}
    lookups = {"assessor": "member__name", "photo": "photo__key", "tag": "tag"}
    changes = changes.filter(**{lookups[name]: text for name, text in wanted.items() if text})
    return study_page(request, member, "quality/history", page=paged(request, changes), wanted=wanted)


def import_judgments(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    form = upload_form(JudgmentsForm, request)
    if form.is_valid():
        with refusal_shown(form):
            files = [form.cleaned_data.pop("file")]
            return redirect(start_job(member=member, kind="import_judgments", options=form.cleaned_data, files=files))
    return study_page(request, member, "quality/import", form=form, jobs=recent_jobs(member, ["import_judgments"]))
