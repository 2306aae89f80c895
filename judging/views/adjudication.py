"""The queue of disputed tags, one photo at a time."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from judging.models import Role
from judging.models.judgments import GRADES
from judging.people.access import member_for
from judging.queue.progress import study_progress
from judging.services.adjudication import adjudicate, adjudicated_photos, disputed_photos, disputes_of
from judging.web.pages import paged, refusal_shown, study_page
from scoring.core.grades import Grade


class RulingForm(forms.Form):
    photo = forms.SlugField()
    # As hexadecimal, since a form would change the line breaks in a tag.
    tag = forms.RegexField(r"^([0-9a-f]{2})+\Z")
    grade = forms.ChoiceField(choices=GRADES, required=False)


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
            )
        return redirect(request.get_full_path())
    settled = "settled" in request.GET
    page = paged(request, adjudicated_photos(study) if settled else disputed_photos(study), 1)
    return study_page(
        request,
        member,
        "quality/adjudication",
        page=page,
        settled=settled,
        disputes=[(dispute, dispute.tag.encode().hex()) for dispute in disputes_of(list(page))],
        grades=GRADES,
        progress=study_progress(study),
    )
