"""A model's scores for tags. They help to spend a budget, and are never votes."""

from django.db import models
from django.utils import timezone

from judging.models.people import Member
from judging.models.studies import Photo, Study


class Predictor(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="predictors", db_index=False)
    name = models.CharField(max_length=100)
    #: Who added it. None if a command did.
    owner = models.ForeignKey(Member, models.SET_NULL, null=True, blank=True, related_name="+")
    tag_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="predictor_name", fields=["study", "name"])]

    def __str__(self) -> str:
        return self.name


class Prediction(models.Model):
    predictor = models.ForeignKey(Predictor, models.CASCADE, db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="predictions")
    #: By tag, in the form that the study matched on when they were imported.
    scores = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="prediction_photo", fields=["predictor", "photo"])
        ]

    def __str__(self) -> str:
        return f"Prediction {self.pk}"
