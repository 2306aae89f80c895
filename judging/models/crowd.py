"""Open calls, and the workers who answer them."""

from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from judging.models.handles import new_handle
from judging.models.people import Member
from judging.models.studies import Photo, Study

MAX_WORKER_ID = 200
#: A worker who does nothing for this long has abandoned their place.
IDLE = timedelta(minutes=30)


def after_idling() -> datetime:
    return timezone.now() + IDLE


class Call(models.Model):
    """One link, through which so many strangers may each judge so many photos."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="calls", db_index=False)
    #: From 1, in each study.
    number = models.PositiveIntegerField()
    #: The secret part of the link.
    token = models.CharField(max_length=24, unique=True, default=new_handle)
    quota = models.PositiveIntegerField()
    places = models.PositiveIntegerField()
    checks = models.PositiveIntegerField()
    consent = models.TextField()
    completion_code = models.TextField(blank=True)
    completion_url = models.TextField(blank=True)
    id_parameter = models.TextField()
    state = models.CharField(max_length=10, choices=Study.State, default=Study.State.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="call_number", fields=["study", "number"]),
            models.CheckConstraint(name="call_state", condition=Q(state__in=Study.State.values)),
            models.CheckConstraint(
                name="call_completion", condition=~Q(completion_code="", completion_url="")
            ),
        ]

    def __str__(self) -> str:
        return f"Call {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("call", args=[self.study.slug, self.number])


class Worker(models.Model):
    """Who a member is on the platform. Only admins' pages and the pay sheet may read this table."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="worker")
    study = models.ForeignKey(Study, models.CASCADE, related_name="workers", db_index=False)
    #: As first given, and in the form that is compared. Both are empty once erased.
    platform_id = models.TextField(blank=True)
    folded_id = models.TextField(blank=True)
    #: With the id, it signs the worker in. It is kept as it is, so that it can be shown again.
    return_key = models.CharField(max_length=20, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="worker_id", fields=["study", "folded_id"], condition=~Q(folded_id="")
            )
        ]

    def __str__(self) -> str:
        return f"Worker {self.pk}"


class Place(models.Model):
    """One worker's part in one call."""

    class Ending(models.TextChoices):
        """Why the worker is owed the completion code."""

        QUOTA = "finished", "Finished"
        NO_WORK = "work_ran_out", "Work ran out"
        CLOSED = "closed", "Cut short"
        LEFT_OUT = "left_out", "Left out before the end"

    #: The values of `state`, with their labels.
    STATES = {"working": "At work", "abandoned": "Abandoned", **dict(Ending.choices)}

    call = models.ForeignKey(Call, models.CASCADE, related_name="given_places", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="places")
    #: The admin who is trying the call out. A trial takes no place and gives no vote.
    tried_by = models.ForeignKey(
        Member, models.CASCADE, null=True, blank=True, related_name="trials"
    )
    agreed_text = models.TextField()
    agreed_at = models.DateTimeField(default=timezone.now)
    #: The primary keys of the practice photos still to come.
    practice = models.JSONField(default=list, blank=True)
    #: The number of its assignments that are done.
    photos_done = models.PositiveIntegerField(default=0)
    active_at = models.DateTimeField(default=timezone.now)
    #: Then it is abandoned. None while the study is paused, since waiting is not idling.
    kept_until = models.DateTimeField(null=True, blank=True, default=after_idling)
    ending = models.CharField(max_length=15, choices=Ending, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="place_member", fields=["call", "member"])]

    def __str__(self) -> str:
        return f"Place {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("work", args=[self.call.study.slug, self.call.number])

    @property
    def is_trial(self) -> bool:
        return self.tried_by_id is not None

    @property
    def earned(self) -> str:
        """An `Ending`, also for someone who has done their quota and not yet fetched the code."""
        return Place.Ending.QUOTA if self.photos_done >= self.call.quota else self.ending

    @property
    def earned_code(self) -> bool:
        return bool(self.earned)

    @property
    def state(self) -> str:
        return str(self.earned or ("abandoned" if self.is_abandoned else "working"))

    @property
    def state_label(self) -> str:
        return str(self.STATES[self.state])

    @property
    def minutes(self) -> float:
        return round((self.active_at - self.agreed_at) / timedelta(minutes=1), 1)

    @property
    def is_abandoned(self) -> bool:
        """`abandoned()` asks the database."""
        has_lapsed = self.kept_until is not None and self.kept_until <= timezone.now()
        return has_lapsed and not (self.earned or self.is_trial)


def abandoned() -> Q:
    unearned = Q(ending="", photos_done__lt=models.F("call__quota"), tried_by=None)
    return unearned & Q(kept_until__isnull=False, kept_until__lte=timezone.now())


class Practice(models.Model):
    """A photo whose settled tags workers practise on. They are then no checks."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="practice")
    #: The admin's, by tag.
    reasons = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"Practice on photo {self.pk}"
