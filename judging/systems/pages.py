"""The pages for baseline runs and their tuning."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from judging.jobs.access import recent_jobs
from judging.people.access import member_for
from judging.systems.forms import RecommendForm, TuneForm
from judging.systems.operations import RECOMMEND, TUNE
from judging.systems.tuning import training_grades
from judging.web.pages import posted_form, study_page


@require_http_methods(["GET", "HEAD", "POST"])
def recommend(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, RECOMMEND.role)
    form = posted_form(RecommendForm, request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request,
        member,
        "systems/recommend",
        form=form,
        jobs=recent_jobs(member, "recommend"),
        has_photos=member.study.photos.exists(),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def tune(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, TUNE.role)
    form = posted_form(TuneForm, request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request,
        member,
        "systems/tune",
        form=form,
        jobs=recent_jobs(member, "tune"),
        training=member.study.photos.filter(split="train").count(),
        judged=any(training_grades(member.study)),
    )
