"""Following the judging: progress, assessors, agreement, history, and grades from elsewhere."""

from itertools import chain

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from judging.assessing.desk import shown_photo
from judging.jobs.access import recent_jobs
from judging.models import Role
from judging.models.judgments import GRADES
from judging.people.access import member_for
from judging.people.topics import topic_gaps
from judging.quality import dashboard as figures
from judging.quality.adjudication import (
    adjudicate,
    disputed_photos,
    disputes_of,
    grade_history,
)
from judging.quality.budget import budget_progress, results_so_far
from judging.quality.forms import JudgmentsForm, PhotoForm, RulingForm
from judging.quality.waiting import explained, offer_again, waiting_in_order
from judging.queue.claims import broken_reports
from judging.queue.progress import study_progress, topic_progress
from judging.web.pages import paged, posted_form, query_text, refusal_shown, study_page
from scoring.core.grades import Grade


@require_safe
def dashboard(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    progress, agreement = study_progress(study), figures.agreement(study)
    assessors = paged(request, figures.judging_members(study), parameter="assessors")
    with_others = {row.assessor: row for row in agreement.assessors}
    topics, (scores, alerts) = topic_progress(study), results_so_far(study)
    return study_page(
        request,
        member,
        "quality/dashboard",
        progress=progress,
        outlook=figures.outlook(study, progress),
        budget=budget_progress(study, progress),
        scores=scores,
        alerts=alerts,
        agreement=agreement,
        pairs=paged(request, agreement.pairs, 20, "pairs"),
        assessors=assessors,
        work=[
            (work, with_others.get(work.member.name))
            for work in figures.assessor_work(list(assessors))
        ],
        topics=paged(request, list(topics.items()) if any(topics) else [], 20, "topics"),
        gaps=topic_gaps(study),
        broken=broken_reports(study).count(),
    )


def waiting(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    form = PhotoForm(request.POST or None)
    if form.is_valid():
        offer_again(study=study, photos=study.photos.filter(handle=form.cleaned_data["photo"]))
        messages.success(request, "The photo will be offered again.")
        return redirect(request.get_full_path())
    page = paged(request, waiting_in_order(study))
    rows = explained(study, list(page))
    return study_page(request, member, "quality/waiting", page=page, rows=rows)


@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    changes = grade_history(member.study)
    wanted = {name: query_text(request, name) for name in ("assessor", "photo", "tag")}
    lookups = {"assessor": "member__name", "photo": "photo__key", "tag": "tag"}
    changes = changes.filter(**{lookups[name]: text for name, text in wanted.items() if text})
    return study_page(
        request, member, "quality/history", page=paged(request, changes), wanted=wanted
    )


def import_judgments(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    form = posted_form(JudgmentsForm, request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request, member, "quality/import", form=form, jobs=recent_jobs(member, "judgments")
    )


def queue(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    form = RulingForm(request.POST or None)
    if form.is_valid():
        given = form.cleaned_data
        with refusal_shown(request):
            adjudicate(
                member=member,
                photo=get_object_or_404(study.photos, handle=given["photo"]),
                tag=bytes.fromhex(given["tag"]).decode(errors="replace"),
                grade=Grade(given["grade"]) if given["grade"] else None,
                seen=request.POST.get("seen"),
            )
        return redirect(request.get_full_path())
    settled = "settled" in request.GET
    page = paged(request, disputed_photos(study, settled=settled), 1)
    disputes = chain.from_iterable(disputes_of(list(page)).values())
    return study_page(
        request,
        member,
        "quality/adjudication",
        page=page,
        shown=shown_photo(study, page[0].pk) if page else None,
        settled=settled,
        disputes=[(dispute, dispute.tag.encode().hex()) for dispute in disputes],
        grades=GRADES,
        progress=study_progress(study),
    )
