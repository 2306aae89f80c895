"""The assessor's pages: judging, their earlier photos, and choosing topics."""

from pathlib import Path

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from judging.assessing import desk
from judging.assessing.assignments import claim_photo, find_assignment
from judging.models import Assignment, Photo, Role
from judging.people.access import member_for, trial_member
from judging.people.members import choose_topics
from judging.people.topics import may_choose_topics, must_choose_topics, study_topics
from judging.queue.places import load_place
from judging.web.pages import paged, refusal_shown, study_page
from scoring.core.grades import Grade

PHOTOS_PER_PAGE = 24
#: Named in the page, so that the browser asks for all at once rather than import by import.
MODULES = sorted(
    f"judging/judge/{file.name}"
    for file in Path(__file__).parent.parent.glob("static/judging/judge/*.js")
)


class TopicsForm(forms.Form):
    topics = forms.MultipleChoiceField(
        label="Topics that you know",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Tick none to get photos from all topics.",
    )

    def offer(self, topics: list[str]) -> None:
        self.fields["topics"].choices = [(topic, topic) for topic in topics]  # type: ignore[attr-defined]


@require_safe
@never_cache
def judge(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ASSESSOR)
    member = trial_member(member, request.GET.get("trial", "")) or member
    if must_choose_topics(member):
        return redirect("judge_topics", slug)
    if (place := load_place(member.place_id)) and place.practice:
        return redirect(place)
    if handle := request.GET.get("photo"):
        assignment = find_assignment(member, handle) if handle.isalnum() else None
        if assignment is None:
            raise Http404
    else:
        # The first photo comes with the page, which saves a round trip. Asking again gives the same
        # one.
        assignment = claim_photo(member=member)
    get_token(request)
    start = {
        "assessor": member.handle,
        "csrfCookie": settings.CSRF_COOKIE_NAME,
        "urls": {
            name: reverse(f"judge_{name}", args=[slug])
            for name in ("next", "grades", "assignments")
        },
        "revisiting": bool(handle),
        "quota": place.call.quota if place else None,
        "offer": desk.offer(member, assignment),
    }
    context = {
        "start": start,
        "grades": [*Grade],
        "modules": MODULES,
        "may_choose": may_choose_topics(member) and not (place and place.is_trial),
        "place": place,
    }
    return study_page(request, member, "assessing/judge", **context)


@require_safe
def earlier(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ASSESSOR)
    page = paged(request, desk.past_photos(member).select_related("photo"), PHOTOS_PER_PAGE)
    photos: dict[Photo, list[Assignment]] = {first.photo: [] for first in page}
    past = desk.past_assignments(member).filter(photo__in=photos).select_related("photo")
    for assignment in past.reverse():
        photos[assignment.photo].append(assignment)
    return study_page(request, member, "assessing/earlier", page=page, photos=photos.items())


@require_http_methods(["GET", "HEAD", "POST"])
def topics(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ASSESSOR)
    if not may_choose_topics(member):
        return redirect("judge", slug)
    form = TopicsForm(
        request.POST if request.method == "POST" else None, initial={"topics": member.topics}
    )
    form.offer(study_topics(member.study))
    if form.is_valid():
        with refusal_shown(form):
            choose_topics(member=member, topics=form.cleaned_data["topics"])
            return redirect("judge", slug)
    return study_page(request, member, "assessing/topics", form=form)
