"""Rows that only running processes need. Backups hold none of them."""

from django.db import models
from django.utils import timezone


class Step(models.Model):
    """A short part of a large change, not yet carried out. See `judging.db.changes`."""

    #: It counts only while this is some study's `change`.
    change = models.CharField(max_length=24)
    #: The path of a function, and what that is given after the study.
    action = models.TextField()
    arguments = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(name="step_order", fields=["change", "id"])]

    def __str__(self) -> str:
        return self.action


class Heartbeat(models.Model):
    """A server or worker that is using the database. See `judging.db.presence`."""

    process = models.CharField(max_length=24, primary_key=True)
    host = models.TextField()
    #: By the database's clock.
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host
