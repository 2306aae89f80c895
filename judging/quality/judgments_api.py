"""Everyone's grades: listing and importing them, their history, and adjudication.

Assessors use `judging.assessing`.
"""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s
from rest_framework.views import APIView

from judging import models
from judging.jobs.api import WITH_FILES, JobOptions, job_route, start
from judging.people.access import ADMINS, RESEARCHERS
from judging.photos.api import Photo
from judging.quality import adjudication
from judging.quality.operations import IMPORT_JUDGMENTS
from judging.web.api.paging import Paging, narrowed, page_of, paged
from judging.web.api.parsing import Input, flag, text
from judging.web.api.routes import Output, StudyCall, route
from scoring.core.grades import Grade

SUBJECT = "Judgments"
GRADES = [grade.value for grade in Grade]
COLUMNS = {"photo_id": "photo__key", "tag": "tag", "assessor": "member__name"}


class Graded(Output):
    photo_id = s.CharField(source="photo.key")
    tag = s.CharField()
    assessor = s.CharField(source="member.name")
    grade = s.ChoiceField(GRADES)
    imported = s.BooleanField()
    simulated = s.BooleanField()
    judged_at = s.DateTimeField()


class Judgment(Graded):
    excluded = s.BooleanField(
        source="member.excluded", help_text="Its assessor is left out of the results."
    )
    late = s.BooleanField(help_text="It came after the claim had lapsed, and is an extra vote.")
    milliseconds = s.IntegerField(allow_null=True)


class GradeChange(Graded):
    grade = s.ChoiceField(GRADES, allow_null=True, help_text="Null where the grade was withdrawn.")
    adjudication = s.BooleanField()

    def to_representation(self, change: models.GradeChange) -> dict[str, Any]:
        return super().to_representation(change) | {"grade": change.grade or None}


class GradeFilter(Paging):
    photo_id = text()
    tag = text()
    assessor = text("Their name.")


class JudgmentImport(JobOptions):
    operation = IMPORT_JUDGMENTS
    files = s.FileField(
        allow_empty_file=True, help_text="One file: qrels, or a table with photo_id, tag and grade."
    )

    def validate_files(self, file: Any) -> list[Any]:
        if len(self.initial_data.getlist("files")) > 1:
            raise s.ValidationError("Import one file of judgments at a time.")
        return [file]


class Vote(Output):
    assessor = s.CharField()
    grade = s.ChoiceField(GRADES)


class DisputedTag(Output):
    tag = s.CharField()
    votes = Vote(many=True)
    adjudication = Vote(allow_null=True)


class Dispute(Output):
    photo = Photo()
    tags = DisputedTag(many=True)


class DisputeFilter(Paging):
    settled = flag("List the adjudicated tags instead.")


class Adjudication(Input):
    photo_id = text(required=True)
    tag = text(required=True)
    grade = s.ChoiceField(GRADES, allow_null=True, help_text="Null withdraws the adjudication.")


class Judgments(APIView):
    parser_classes = WITH_FILES

    @route("list_judgments", SUBJECT, RESEARCHERS, query=GradeFilter, answer=page_of(Judgment))
    def get(self, call: StudyCall) -> Any:
        """List each person’s present vote on each tag."""
        judgments = models.Judgment.objects.filter(member__study=call.study).select_related(
            "member", "photo"
        )
        return paged(call, narrowed(call, judgments.order_by("pk"), **COLUMNS))

    @job_route(SUBJECT, JudgmentImport)
    def post(self, call: StudyCall) -> Any:
        """Add grades that were made elsewhere."""
        return start(call, IMPORT_JUDGMENTS)


class History(APIView):
    @route("list_grade_changes", SUBJECT, ADMINS, query=GradeFilter, answer=page_of(GradeChange))
    def get(self, call: StudyCall) -> Any:
        """List every grade ever given, changed or withdrawn, the oldest first."""
        return paged(
            call, narrowed(call, adjudication.grade_history(call.study).reverse(), **COLUMNS)
        )


class Disputes(APIView):
    @route("list_disputes", SUBJECT, ADMINS, query=DisputeFilter, answer=page_of(Dispute))
    def get(self, call: StudyCall) -> Any:
        """List the photos with tags on which assessors are tied, without system names.

        Adjudicating shortens the list, so read all of its pages first.
        """
        settled = call.query["settled"]
        page = paged(call, adjudication.disputed_photos(call.study, settled=settled))
        disputes, results = adjudication.disputes_of(page["results"]), []
        for photo in page["results"]:
            if tags := [d for d in disputes[photo.key] if bool(d.adjudication) == settled]:
                results.append({"photo": photo, "tags": tags})
        return page | {"results": results}


class Adjudicate(APIView):
    @route("adjudicate", SUBJECT, ADMINS, body=Adjudication)
    def post(self, call: StudyCall) -> None:
        """Set the grade that wins over all votes on a pooled tag."""
        photo = get_object_or_404(call.study.photos, key=call.body["photo_id"])
        grade = Grade(call.body["grade"]) if call.body["grade"] else None
        adjudication.adjudicate(member=call.member, photo=photo, tag=call.body["tag"], grade=grade)
