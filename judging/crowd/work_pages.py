"""A worker's own page. It leads through practice to judging, and shows the code at the end."""

from random import Random

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from judging.assessing.desk import shown_photo
from judging.crowd.practice import end_practice, known_answers, next_practice, practice_photos
from judging.crowd.progress import Stage, advance, passed_photos
from judging.models import Member, Photo, Place, Role
from judging.people.access import member_for
from judging.queue.places import NoEntry, no_entry
from judging.web.pages import study_page
from scoring.core.grades import Grade
from scoring.stats.workers import verdict


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def work(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    member = member_for(request.user, slug, Role.ASSESSOR)
    own = member.trials if member.is_admin else member.places
    place = get_object_or_404(own, call__number=number)
    if request.method == "POST":
        return _act(request, place)
    stage = advance(place=place)
    if stage == Stage.PRACTICE:
        if photo := next_practice(place):
            return _practice(request, member, place, photo)
        end_practice(place=place, photo=None)
        return redirect(place)
    if stage == Stage.JUDGING:
        query = {"trial": place.member.handle} if place.is_trial else None
        return redirect(reverse("judge", args=[slug], query=query))
    if stage == Stage.ELSEWHERE and member.place:
        return other_work_first(request, member.place)
    if stage == Stage.CODE and _goes_straight_on(request, place):
        return HttpResponseRedirect(place.call.completion_url)
    return study_page(
        request,
        member,
        f"crowd/{stage}",
        place=place,
        call=place.call,
        shut=stage == Stage.LOST and (no_entry(member.study, place.call) or NoEntry.NO_WORK),
        is_judging=member.place_id == place.pk and not place.practice,
        passed=passed_photos(place),
    )


def other_work_first(request: HttpRequest, place: Place) -> HttpResponse:
    messages.warning(
        request,
        "This is the work that you began through another link, and it ends with that link’s code. "
        "Finish it, and then open the new link again.",
    )
    return redirect(place)


def _goes_straight_on(request: HttpRequest, place: Place) -> bool:
    """From the judging page to the platform, if there is no code to copy first."""
    return "finished" in request.GET and not (place.call.completion_code or place.is_trial)


def _act(request: HttpRequest, place: Place) -> HttpResponse:
    if "stop" in request.POST:
        advance(place=place, stop=True)
    elif (photo := next_practice(place)) and photo.handle == request.POST.get("practised"):
        end_practice(place=place, photo=photo)
    return redirect(place)


def _practice(request: HttpRequest, member: Member, place: Place, photo: Photo) -> HttpResponse:
    """The grades come back in the address, so they are stored nowhere, and a reload keeps them."""
    known = known_answers(photo)
    tags = Random(place.pk).sample(list(known), len(known))
    sent = request.GET if request.GET.get("photo") == photo.handle else {}
    given = [sent.get(str(index), "") for index in range(len(tags))]
    answers = []
    if set(given).issubset(Grade):
        answers = [
            (tag, Grade(own), known[tag], verdict(own) == verdict(known[tag].grade))
            for tag, own in zip(tags, given, strict=True)
        ]
    photos = list(practice_photos(member.study))
    return study_page(
        request,
        member,
        "crowd/practice",
        place=place,
        call=place.call,
        handle=photo.handle,
        shown=shown_photo(member.study, photo.pk),
        number=photos.index(photo) + 1,
        count=len(photos),
        tags=tags,
        grades=[*Grade],
        answers=answers,
    )
