"""Forms that were just sent. See `judging.web.repeats`."""

from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form, known by a keyed hash of all that it held, and the redirect that answered it."""

    key = models.CharField(max_length=64, primary_key=True)
    #: A keyed hash of the sender's CSRF cookie.
    browser = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
    #: Empty until it is answered.
    location = models.TextField(blank=True)
    cookies = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Submission at {self.at}"
