"""The admin's pages for known answers."""

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from judging.assessing.desk import shown_photo
from judging.crowd import practice
from judging.crowd.forms import AnswersForm
from judging.models import Practice, Role
from judging.models.studies import HAS_NO_IMAGE
from judging.people.access import member_for
from judging.web.pages import paged, refusal_shown, study_page
from scoring.core.grades import Grade
from scoring.errors import counted

PHOTOS_A_PAGE = 12


@require_safe
def known_answers(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    pooled = member.study.photos.filter(pool__isnull=False).exclude(HAS_NO_IMAGE)
    settled = pooled.filter(adjudication__isnull=False).annotate(
        answers=Count("adjudication"),
        for_practice=Exists(Practice.objects.filter(photo=OuterRef("pk"))),
    )
    others = pooled.filter(adjudication=None).annotate(
        graded=Exists(member.judgment_set.filter(photo=OuterRef("pk")))
    )
    return study_page(
        request,
        member,
        "crowd/known_answers",
        settled=paged(request, settled.order_by("-for_practice", "pk"), PHOTOS_A_PAGE, "settled"),
        others=paged(request, others.order_by("-graded", "pool__position"), PHOTOS_A_PAGE),
    )


def known_photo(request: HttpRequest, slug: str, handle: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    photo = get_object_or_404(member.study.photos, handle=handle, pool__isnull=False)
    known, seen = practice.known_answers(photo), practice.answers_fingerprint(photo)
    own = member.judgment_set.filter(photo=photo).values_list("tag", "grade")
    is_outdated = request.POST.get("seen", seen) != seen
    form = AnswersForm(
        # The fields go by the tags' places, which may be others by now.
        None if is_outdated else request.POST or None,
        tags=practice.tags_to_settle(photo),
        known=known or {tag: practice.Known(Grade(grade)) for tag, grade in own},
        initial={"use": "checks" if known and not practice.is_for_practice(photo) else "practice"},
    )
    if is_outdated:
        messages.error(request, "Nothing was saved: this photo’s answers or tags have changed.")
    elif form.is_valid():
        with refusal_shown(form):
            answers, use = form.answers(), form.cleaned_data["use"]
            practice.set_known_answers(
                admin=member,
                photo=photo,
                answers=answers,
                for_practice=use == "practice",
                seen=seen,
            )
            messages.success(request, f"Saved {counted(len(answers), 'answer')} for {use}.")
            return redirect("known_answers", slug)
    shown = shown_photo(member.study, photo.pk)
    return study_page(request, member, "crowd/known_photo", shown=shown, form=form, seen=seen)
