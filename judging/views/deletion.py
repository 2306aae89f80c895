"""The page for deleting a study."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from judging.models import Judgment, Role
from judging.people.access import member_for
from judging.services.deletion import delete_study
from judging.web.pages import refusal_shown, study_page


class DeletionForm(forms.Form):
    name = forms.CharField(
        label="Type the study’s name to confirm",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
    )


def delete(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    form = DeletionForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_shown(form):
            delete_study(study=study, typed_name=form.cleaned_data["name"])
            messages.success(request, f"The study {slug} has been deleted.")
            return redirect("home")
    counts = {
        "photos": study.photos.count(),
        "runs": study.runs.count(),
        "judgments": Judgment.objects.filter(photo__study=study).count(),
    }
    return study_page(request, member, "delete_study", form=form, **counts)
