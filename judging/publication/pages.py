"""Importing a publication: the form, and the job until it has a study in which to be shown."""

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from judging.jobs.pages import progress_of
from judging.models.jobs import UNFINISHED, JobState
from judging.people.access import creator_of_studies
from judging.publication.operations import ImportOptions, imports_of, start_import
from judging.web.option_forms import OptionsForm
from judging.web.pages import posted_form, refusal_shown


class ImportForm(OptionsForm[ImportOptions]):
    declaration, shown = ImportOptions, ("file", "name")

    file = forms.FileField(
        label="Publication zip",
        help_text="The file that a study’s Export tab makes for publishing.",
        widget=forms.FileInput({"accept": ".zip,application/zip"}),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    account = creator_of_studies(request.user)
    form = posted_form(ImportForm, request)
    if form.is_valid():
        with refusal_shown(form):
            job = start_import(account=account, **form.cleaned_data)
            return redirect("study_import", job.handle)
    context = {"form": form, "running": imports_of(account).filter(UNFINISHED)}
    return render(request, "judging/publication/start.html", context)


@require_safe
@never_cache
def follow(request: HttpRequest, handle: str) -> HttpResponse:
    job = get_object_or_404(imports_of(creator_of_studies(request.user)), handle=handle)
    if job.state == JobState.DONE:
        return redirect(job)
    return render(request, "judging/publication/follow.html", {"job": job})


@require_safe
@never_cache
def progress(request: HttpRequest, handle: str) -> JsonResponse:
    jobs = imports_of(creator_of_studies(request.user))
    return progress_of(get_object_or_404(jobs, handle=handle))
