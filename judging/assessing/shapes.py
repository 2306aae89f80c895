"""What the judging routes take, and, for the schema, what they answer."""

from typing import Any

from rest_framework import serializers as s
from rest_framework.fields import empty

from judging.assessing.desk import Status
from judging.models import Assignment, Study
from judging.web.api.parsing import Input
from scoring.core.grades import Grade

GRADES = [grade.value for grade in Grade]
MAX_GRADES = 500
MAX_SKIPPED = 20
MAX_MILLISECONDS = 24 * 3600 * 1000
#: The largest whole number that JavaScript holds exactly.
MAX_STAMP = 2**53 - 1


class JudgingClaim(Input):
    skip = s.ListField(
        child=s.CharField(),
        max_length=MAX_SKIPPED,
        required=False,
        help_text="Assignments that you already have.",
    )
    ahead = s.BooleanField(
        required=False,
        help_text="It is for later. Until it is shown or graded, someone without work may get it.",
    )
    showing = s.CharField(
        required=False, help_text="The assignment now on your screen, which becomes firmly yours."
    )


class JudgingGrade(Input):
    assignment = s.CharField()
    tag = s.CharField(trim_whitespace=False)
    grade = s.ChoiceField(GRADES, allow_null=True, help_text="Null withdraws the grade.")
    stamp = s.IntegerField(
        min_value=1,
        max_value=MAX_STAMP,
        help_text=(
            "When it was given, in milliseconds by the server’s clock (see `now`), and above the "
            "tag’s present stamp. Of your grades for one tag, the one with the highest stamp "
            "stands. A stamp in the future counts as the moment when it arrives."
        ),
    )
    replaces = s.IntegerField(
        min_value=0,
        max_value=MAX_STAMP,
        required=False,
        help_text=(
            "The tag’s stamp as you last saw it. If you have since given the tag another grade "
            "from elsewhere, that one stands and this one is refused."
        ),
    )
    milliseconds = s.IntegerField(
        min_value=0,
        max_value=MAX_MILLISECONDS,
        required=False,
        allow_null=True,
        help_text="The time taken to decide.",
    )

    def run_validation(self, data: Any = empty) -> Any:
        """Let plainly good grades through at once.

        Field by field, checking them would take longer than saving them.
        """
        match data:
            case {
                "assignment": str(handle),
                "tag": str(tag),
                "grade": str(grade),
                "stamp": stamp,
                **rest,
            }:
                taken = rest.pop("milliseconds", None)
                replaces = rest.pop("replaces", 0)
                if (
                    not rest
                    and handle.isalnum()
                    and tag
                    and "\0" not in tag
                    and grade in GRADES
                    and (type(stamp) is int and 1 <= stamp <= MAX_STAMP)
                    and (type(replaces) is int and 0 <= replaces <= MAX_STAMP)
                    and (taken is None or (type(taken) is int and 0 <= taken <= MAX_MILLISECONDS))
                ):
                    return dict(data)
        return super().run_validation(data)


class JudgingGrades(Input):
    grades = s.ListField(child=JudgingGrade(), max_length=MAX_GRADES)


class JudgingRelease(Input):
    broken = s.BooleanField(
        required=False, help_text="The image does not load. The study’s admin is told."
    )


class JudgingCursor(Input):
    before = s.CharField(required=False, help_text="Only those older than this assignment.")
    after = s.CharField(
        required=False, help_text="Only those newer than this assignment, and the oldest first."
    )


class JudgingPhoto(s.Serializer[Any]):
    """A field that the study does not show is absent."""

    image = s.CharField()
    simulated = s.BooleanField()
    title = s.CharField(required=False)
    tags = s.ListField(child=s.CharField(), required=False, help_text="The owner’s tags.")
    owner = s.CharField(required=False)
    description = s.CharField(required=False, help_text="Safe HTML.")
    licence = s.CharField(required=False)
    page_url = s.CharField(required=False)


class JudgingTag(s.Serializer[Any]):
    tag = s.CharField()
    grade = s.ChoiceField(GRADES, allow_null=True, help_text="Your own.")
    stamp = s.IntegerField()


class JudgingAssignment(s.Serializer[Any]):
    id = s.CharField()
    state = s.ChoiceField(Assignment.State.values)
    photo = JudgingPhoto()
    seen_before = s.BooleanField(help_text="You have graded other tags of it, and none of these.")
    tags = JudgingTag(many=True, help_text="Shuffled for you, once.")


class JudgingStanding(s.Serializer[Any]):
    judging = s.ChoiceField(Study.State.values)
    held = s.ListField(child=s.CharField(), help_text="The assignments that you have a claim on.")
    finished = s.IntegerField(help_text="The number of photos that you have finished.")
    study_percent = s.IntegerField(
        help_text="How much of the whole study is judged, or of a worker’s quota."
    )
    now = s.IntegerField(help_text="The server’s clock, in milliseconds since 1970.")


class JudgingOffer(JudgingStanding):
    status = s.ChoiceField(
        [status.value for status in Status], help_text="`judging`, or why there is no assignment."
    )
    assignment = JudgingAssignment(allow_null=True)


class JudgingReceipt(JudgingStanding):
    refusals = s.ListField(
        child=s.CharField(allow_null=True),
        help_text="For each grade in turn: why it was refused, or null.",
    )


class JudgingPage(s.Serializer[Any]):
    results = JudgingAssignment(many=True)
    more = s.BooleanField()
