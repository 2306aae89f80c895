"""The list of one's studies, and starting a new one."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from judging.forms.studies import NewStudyForm
from judging.people.access import account_of, may_create_studies, studies_for
from judging.services.studies import create_study
from judging.web.pages import paged, refusal_shown


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    page, may_create = paged(request, studies_for(request.user)), may_create_studies(request.user)
    if page.paginator.count == 1 and not may_create:
        return redirect(page[0])
    return render(request, "judging/home.html", {"page": page, "may_create": may_create})


def new_study(request: HttpRequest) -> HttpResponse:
    if not may_create_studies(request.user):
        raise PermissionDenied("Only admins who sign in with a password can create a study.")
    form = NewStudyForm(request.POST or None)
    if form.is_valid():
        with refusal_shown(form):
            return redirect(create_study(admin=account_of(request.user), **form.cleaned_data))
    return render(request, "judging/new_study.html", {"form": form})
