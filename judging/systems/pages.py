"""The pages for baseline runs, their tuning, and drawing a sample."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from judging.jobs.kinds import KINDS
from judging.jobs.pages import start_page
from judging.models import Judgment
from judging.people.access import member_for
from judging.systems.forms import RecommendForm, TuneForm


@require_http_methods(["GET", "HEAD", "POST"])
def recommend(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, KINDS["recommend"].role)
    return start_page(
        request, member, "recommend", RecommendForm, has_photos=member.study.photos.exists()
    )


@require_http_methods(["GET", "HEAD", "POST"])
def tune(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, KINDS["tune"].role)
    training = member.study.photos.filter(split="train")
    judged = Judgment.objects.filter(photo__in=training, member__excluded=False).exists()
    return start_page(request, member, "tune", TuneForm, training=training.count(), judged=judged)
