"""Budgets, their draws, and predictions."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0008_queue_in_groups"),
    ]

    operations = [
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scores", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Predictor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("tag_count", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="photopool",
            name="draw",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="budget",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="drawing",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", "There is no budget, or no pool yet"),
                    ("due", "The next tags are about to be drawn"),
                    ("waiting", "The rest is drawn once the first tags have their grades"),
                    ("closed", "All tags are drawn"),
                ],
                db_default="",
                default="",
                editable=False,
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="grades_drawn",
            field=models.PositiveIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddField(
            model_name="study",
            name="seed",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("budget", None),
                    models.Q(
                        ("budget__gte", models.F("grades_drawn")),
                        ("economy", False),
                        ("seed__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="study_budget",
            ),
        ),
        migrations.AddField(
            model_name="prediction",
            name="photo",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="predictions",
                to="judging.photo",
            ),
        ),
        migrations.AddField(
            model_name="predictor",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="judging.member",
            ),
        ),
        migrations.AddField(
            model_name="predictor",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="predictors",
                to="judging.study",
            ),
        ),
        migrations.AddField(
            model_name="prediction",
            name="predictor",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, to="judging.predictor"
            ),
        ),
        migrations.AddConstraint(
            model_name="predictor",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="predictor_name"),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(
                fields=("predictor", "photo"), name="prediction_photo"
            ),
        ),
    ]
