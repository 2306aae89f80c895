"""The pages for baseline runs, their tuning, and drawing a sample."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from judging.jobs.kinds import KINDS
from judging.jobs.lifecycle import start_job
from judging.models import Judgment, Member
from judging.people.access import member_for
from judging.photos.forms import SampleForm
from judging.systems.forms import RecommendForm, TuneForm
from judging.web.forms import FoldedForm
from judging.web.pages import refusal_shown, study_page

RECENT_JOBS = 5


@require_http_methods(["GET", "HEAD", "POST"])
def recommend(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, KINDS["recommend"].role)
    return _job_page(request, member, "recommend", RecommendForm, has_photos=member.study.photos.exists())


@require_http_methods(["GET", "HEAD", "POST"])
def tune(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, KINDS["tune"].role)
    training = member.study.photos.filter(split="train")
    judged = Judgment.objects.filter(photo__in=training, member__excluded=False).exists()
    return _job_page(request, member, "tune", TuneForm, training=training.count(), judged=judged)


@require_http_methods(["GET", "HEAD", "POST"])
def sample(request: HttpRequest, slug: str) -> HttpResponse:
    return _job_page(request, member_for(request.user, slug, KINDS["sample"].role), "sample", SampleForm)


def _job_page(
    request: HttpRequest, member: Member, kind: str, form_class: type[FoldedForm], **context: Any
) -> HttpResponse:
    form = form_class(request.POST, request.FILES) if request.method == "POST" else form_class()
    if form.is_valid():
        with refusal_shown(form):
            options, files = form.options(), form.cleaned_data["uploads"]
            # Tuning that stores nothing has nothing to confirm.
            review = options.get("store", True)
            return redirect(start_job(member=member, kind=kind, options=options, files=files, review=review))
    jobs = member.study.jobs.filter(kind=kind).order_by("-pk")[:RECENT_JOBS]
    return study_page(request, member, f"baselines/{kind}", form=form, jobs=jobs, **context)
