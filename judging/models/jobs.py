"""Long work that runs in the background."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from judging.models.handles import new_handle
from judging.models.people import Member
from judging.models.studies import Study


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        #: A dry run has ended, and someone must confirm or discard it.
        REVIEW = "review", "Waiting for review"
        DONE = "done"
        FAILED = "failed"
        DISCARDED = "discarded"

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    member = models.ForeignKey(Member, models.CASCADE, related_name="jobs")
    handle = models.CharField(max_length=24, unique=True, default=new_handle)
    kind = models.CharField(max_length=30)
    options = models.JSONField(default=dict)
    #: The uploaded files' names. The n-th is kept in storage under `upload_name(n)` until the job
    #: ends.
    files = models.JSONField(default=list)
    dry_run = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=100, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True, blank=True)
    #: A `services.summary.Summary`, as a dict.
    summary = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    #: The last sign of life.
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} ({self.state})"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.study.slug, self.handle])

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    def upload_name(self, index: int) -> str:
        return f"uploads/{self.handle}/{index}"
