"""The pages for baseline runs, their tuning, and predicting."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from judging.jobs.access import recent_jobs
from judging.people.access import member_for
from judging.systems.forms import ImagesForm, PredictForm, RecommendForm, TuneForm
from judging.systems.operations import PREDICT, RECOMMEND, RECOMMEND_FROM_IMAGES, TUNE
from judging.systems.tuning import training_grades
from judging.web.pages import posted_form, study_page
from scoring.systems.images.choices import DEFAULT_MODEL, SHORT_LIST, has_extra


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
def recommend_from_images(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, RECOMMEND_FROM_IMAGES.role)
    form = posted_form(partial(ImagesForm, is_site_admin=member.is_site_admin), request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request,
        member,
        "systems/images",
        form=form,
        jobs=recent_jobs(member, "recommend_from_images"),
        has_extra=has_extra(),
        has_images=member.study.photos.exclude(image="").exists(),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def predict(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, PREDICT.role)
    form = posted_form(partial(PredictForm, is_site_admin=member.is_site_admin), request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request,
        member,
        "systems/predict",
        form=form,
        jobs=recent_jobs(member, "predict"),
        has_extra=has_extra(),
        megabytes=SHORT_LIST[DEFAULT_MODEL].megabytes,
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
