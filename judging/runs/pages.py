"""A study's runs, and pooling them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from judging.jobs.access import recent_jobs
from judging.jobs.lifecycle import start_job
from judging.models import Role
from judging.people.access import member_for
from judging.queue.progress import study_progress
from judging.runs.forms import PredictionsForm, RunsForm
from judging.runs.importing import remove_run
from judging.runs.operations import POOL
from judging.runs.predictions import remove_predictions
from judging.web.pages import paged, posted_form, refusal_shown, study_page


def run_list(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form = posted_form(RunsForm, request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request,
        member,
        "runs/list",
        form=form,
        page=paged(request, member.study.runs.select_related("owner").order_by("system")),
        photos=member.study.photos.count(),
        jobs=recent_jobs(member, "runs", "recommend", "recommend_from_images", "tune"),
    )


def remove(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    run = get_object_or_404(member.study.runs, pk=pk)
    if request.method == "POST":
        with refusal_shown(request):
            remove_run(run=run, seen=request.POST.get("seen"))
            messages.success(
                request, f"The run of {run.system} is removed. All judgments are kept."
            )
        return redirect("runs", slug)
    return study_page(request, member, "runs/remove", run=run, tab="runs")


def predictions(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.RESEARCHER)
    form = posted_form(PredictionsForm, request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request,
        member,
        "runs/predictions",
        form=form,
        predictors=member.study.predictors.select_related("owner").order_by("name"),
        jobs=recent_jobs(member, "predictions", "predict"),
    )


@require_POST
def remove_predictor(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    predictor = get_object_or_404(member.study.predictors, pk=pk)
    with refusal_shown(request):
        remove_predictions(predictor=predictor)
        messages.success(request, f"The predictions of {predictor.name} are removed.")
    return redirect("predictions", slug)


def pool(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    if request.method == "POST":
        return redirect(start_job(member=member, operation=POOL, options=POOL.options()))
    return study_page(
        request,
        member,
        "runs/pool",
        progress=study_progress(member.study),
        has_runs=member.study.runs.exists(),
        waiting=member.study.runs.filter(pooled=False).order_by("system"),
        jobs=recent_jobs(member, "pool"),
    )
