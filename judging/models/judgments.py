"""Who is asked for what, and what they said.

Nothing here depends on a run or on the pool, so it outlives both.
"""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from judging.models.crowd import Place
from judging.models.handles import new_handle
from judging.models.people import Member
from judging.models.studies import Photo, Study
from scoring.core.grades import Grade

GRADES = [(grade.value, grade.label) for grade in Grade]
IS_A_GRADE = Q(grade__in=[grade.value for grade in Grade])


class Assignment(models.Model):
    """Some of a photo's tags, handed to one assessor. Tags pooled later make a new assignment."""

    class State(models.TextChoices):
        HELD = "held"
        DONE = "done"
        LAPSED = "lapsed"
        PASSED = "passed"
        BROKEN = "broken", "Image did not load"

    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.RESTRICT, related_name="assignments", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="assignments")
    handle = models.CharField(max_length=24, unique=True, default=new_handle)
    #: In the order shown.
    tags = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    #: Loaded ahead, and not yet looked at.
    ahead = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    #: For a worker: the place whose quota it counts towards.
    place = models.ForeignKey(
        Place, models.CASCADE, null=True, blank=True, related_name="assignments", db_index=False
    )
    #: Those of `tags` that give no vote. See `judging.assessing.checks`.
    checks = models.JSONField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(name="assignment_state", fields=["study", "state", "expires_at"]),
            models.Index(name="assignment_member", fields=["member", "state", "id"]),
            models.Index(
                name="assignment_done",
                fields=["member", "state", "photo"],
                condition=Q(state="done"),
            ),
            models.Index(
                name="assignment_place", fields=["place", "state"], condition=Q(place__isnull=False)
            ),
        ]
        constraints = [
            models.CheckConstraint(
                name="assignment_state_known",
                condition=Q(state__in=["held", "done", "lapsed", "passed", "broken"]),
            )
        ]

    def __str__(self) -> str:
        return self.handle


class Graded(models.Model):
    photo = models.ForeignKey(Photo, models.RESTRICT, db_index=False)
    member = models.ForeignKey(Member, models.RESTRICT)
    #: In the form that the study matches on.
    tag = models.TextField()
    grade = models.CharField(max_length=10, choices=GRADES)
    imported = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    judged_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.tag}: {self.grade}"


class Judgment(Graded):
    """One person's present vote on one tag. An unjudged tag has no row."""

    #: Arrived after the claim had lapsed and gone to someone else.
    late = models.BooleanField(default=False)
    milliseconds = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="judgment_one_vote", fields=["photo", "member", "tag"]),
            models.CheckConstraint(name="judgment_grade", condition=IS_A_GRADE),
        ]


class Adjudication(Graded):
    """The grade that settles a tag, whatever the votes."""

    class Meta:
        constraints = [
            models.UniqueConstraint(name="adjudication_one", fields=["photo", "tag"]),
            models.CheckConstraint(name="adjudication_grade", condition=IS_A_GRADE),
        ]


class GradeChange(Graded):
    """Every grade ever given, changed or withdrawn (an empty grade).

    Rows are only added, unless an admin deletes a worker's grades.
    """

    adjudication = models.BooleanField(default=False)
    #: The sender's clock in milliseconds, as sent. It names the change, and orders one person's
    #: grades however they arrive, by the rule in `assessing.history`. 0 without a sender.
    stamp = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(name="change_photo", fields=["photo", "member"])]
        constraints = [
            models.CheckConstraint(name="change_grade", condition=IS_A_GRADE | Q(grade=""))
        ]
