"""How far judging has come, and how well assessors agree."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers as s
from rest_framework.views import APIView

from judging.models import Study
from judging.people.access import ADMINS, RESEARCHERS
from judging.people.topics import study_topics, topic_gaps
from judging.photos.api import PhotoIds, named_photos
from judging.quality import dashboard, waiting
from judging.quality.budget import budget_progress
from judging.queue.progress import study_progress, topic_progress
from judging.studies.steps import StepName, next_step, study_steps
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.routes import Output, StudyCall, route
from scoring.core.grades import Grade


class Counts(Output):
    photos = s.IntegerField(help_text="With tags to judge.")
    photos_complete = s.IntegerField()
    tags = s.IntegerField(help_text="Pooled, and asked for.")
    judged = s.IntegerField(help_text="Tags with a grade.")
    complete = s.IntegerField(help_text="Tags with all of their grades.")
    disputed = s.IntegerField(help_text="Tags with a tie that nobody has adjudicated.")
    grades_left = s.IntegerField()


class Budget(Output):
    grades = s.IntegerField(help_text="The budget.")
    asked = s.IntegerField(help_text="The part of it that is asked for by now.")
    spent = s.IntegerField(help_text="The part of that which is given.")
    photos_reached = s.IntegerField(help_text="With a grade.")
    drawing = s.ChoiceField(
        Study.Drawing.values,
        help_text="Empty before pooling. `closed` once nothing more is going to be drawn.",
    )


class Progress(Counts):
    budget = Budget(allow_null=True)
    next_step = s.ChoiceField(
        [name.value for name in StepName], help_text="`report` once all is judged and adjudicated."
    )
    advice = s.CharField(help_text="What to do next, for people.")
    grades_per_hour = s.FloatField(allow_null=True, help_text="Null if too few were given lately.")
    seconds_left = s.FloatField(
        allow_null=True,
        help_text="At that pace, without the waiting photos. Null while there is an obstacle.",
    )
    waiting_photos = s.IntegerField(help_text="They lack an image, or were passed on.")
    obstacle = s.ChoiceField(
        [each.value for each in dashboard.Obstacle],
        allow_null=True,
        help_text="What judging waits for: to be opened, only the waiting photos, or assessors.",
    )


class WaitingPhoto(Output):
    photo_id = s.CharField(source="photo.key")
    grades_left = s.IntegerField()
    has_image = s.BooleanField()
    passed_by = s.ListField(child=s.CharField())
    reported_by = s.ListField(child=s.CharField(), help_text="Its image did not load for them.")
    open_to = s.ListField(child=s.CharField(), help_text="The assessors who can still be given it.")
    removable = s.BooleanField(help_text="It has no grades.")


class Topic(Counts):
    topic = s.CharField(help_text="Empty for the photos without one.")
    needs_assessors = s.BooleanField(
        help_text="It has work left, and fewer assessors know it than each photo needs."
    )


class Assessor(Output):
    id = s.CharField(source="member.handle")
    name = s.CharField(source="member.name")
    photos = s.IntegerField()
    grades = s.SerializerMethodField(help_text="How often they gave each grade.")
    median_seconds = s.FloatField(allow_null=True, help_text="Per tag.")
    last_judged_at = s.DateTimeField(allow_null=True)

    def get_grades(self, work: dashboard.AssessorWork) -> dict[str, int]:
        return {grade.value: work.grades[grade] for grade in Grade}


class SharedTags(Output):
    tags = s.IntegerField(help_text="Graded by both sides.")
    observed = s.FloatField(help_text="The share with the same binarized grade.")
    kappa = s.FloatField(allow_null=True, help_text="Cohen’s. Null where the grades do not vary.")


class PairAgreement(SharedTags):
    a = s.CharField()
    b = s.CharField()


class AssessorAgreement(SharedTags):
    assessor = s.CharField()


class Agreement(Output):
    alpha_binary = s.FloatField(
        allow_null=True, help_text="Krippendorff’s, with don’t know as missing."
    )
    alpha_ordinal = s.FloatField(allow_null=True)
    tags = s.IntegerField(help_text="With two or more grades.")
    note = s.CharField(help_text="Why an alpha is null.")
    pairs = PairAgreement(many=True)
    assessors = AssessorAgreement(many=True, help_text="Each against all others.")


class StudyProgress(APIView):
    @route("get_progress", "Progress", RESEARCHERS, answer=Progress)
    def get(self, call: StudyCall) -> Any:
        """See how much is judged, and which step is next."""
        progress = study_progress(call.study)
        outlook = dashboard.outlook(call.study, progress)
        pace, obstacle = outlook.pace, outlook.obstacle
        step = next_step(study_steps(call.study, progress))
        return {
            **asdict(progress),
            "budget": budget_progress(call.study, progress),
            "next_step": step.name,
            "advice": step.advice,
            "grades_per_hour": pace and pace.grades_per_hour,
            "seconds_left": pace.time_left.total_seconds() if pace and not obstacle else None,
            "waiting_photos": outlook.waiting_photos,
            "obstacle": obstacle,
        }


class Waiting(APIView):
    @route("list_waiting_photos", "Progress", ADMINS, query=Paging, answer=page_of(WaitingPhoto))
    def get(self, call: StudyCall) -> Any:
        """List the photos that lack grades and have no image, or were passed on."""
        page = paged(call, waiting.waiting_in_order(call.study))
        return page | {"results": waiting.explained(call.study, page["results"])}


class OfferAgain(APIView):
    @route("offer_photos_again", "Progress", ADMINS, body=PhotoIds)
    def post(self, call: StudyCall) -> None:
        """Offer photos again to those who passed them on or could not load them."""
        waiting.offer_again(study=call.study, photos=named_photos(call))


class Topics(APIView):
    @route("list_topics", "Progress", ADMINS, query=Paging, answer=page_of(Topic))
    def get(self, call: StudyCall) -> Any:
        """List the topics, with their progress."""
        counts = {topic: dict.fromkeys(Counts().fields, 0) for topic in study_topics(call.study)}
        counts |= {
            topic: asdict(progress) for topic, progress in topic_progress(call.study).items()
        }
        gaps = topic_gaps(call.study)
        return paged(
            call, [{"topic": t, "needs_assessors": t in gaps, **counts[t]} for t in sorted(counts)]
        )


class Assessors(APIView):
    @route("list_assessors", "Progress", ADMINS, query=Paging, answer=page_of(Assessor))
    def get(self, call: StudyCall) -> Any:
        """List the work of each assessor, and of whoever else has given a grade."""
        page = paged(call, dashboard.judging_members(call.study))
        return page | {"results": dashboard.assessor_work(page["results"])}


class StudyAgreement(APIView):
    @route("get_agreement", "Progress", ADMINS, answer=Agreement)
    def get(self, call: StudyCall) -> Any:
        """Measure how far the assessors who count agree."""
        return dashboard.agreement(call.study)
