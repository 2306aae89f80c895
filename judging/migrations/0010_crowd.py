"""Calls, their workers and places, and practice."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import judging.models.crowd
import judging.models.handles


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0009_budgets"),
    ]

    operations = [
        migrations.CreateModel(
            name="Practice",
            fields=[
                (
                    "photo",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="practice",
                        serialize=False,
                        to="judging.photo",
                    ),
                ),
                ("reasons", models.JSONField(blank=True, default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="worker",
                        serialize=False,
                        to="judging.member",
                    ),
                ),
                ("platform_id", models.TextField(blank=True)),
                ("folded_id", models.TextField(blank=True)),
                ("return_key", models.CharField(blank=True, max_length=20)),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="checks",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="member",
            name="is_worker",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="member",
            name="left_out_for",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="check_kinds",
            field=models.JSONField(blank=True, default=list, editable=False),
        ),
        migrations.AddField(
            model_name="study",
            name="workers_deleted",
            field=models.PositiveIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "token",
                    models.CharField(
                        default=judging.models.handles.new_handle, max_length=24, unique=True
                    ),
                ),
                ("quota", models.PositiveIntegerField()),
                ("places", models.PositiveIntegerField()),
                ("checks", models.PositiveIntegerField()),
                ("consent", models.TextField()),
                ("completion_code", models.TextField(blank=True)),
                ("completion_url", models.TextField(blank=True)),
                ("id_parameter", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="judging.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("agreed_text", models.TextField()),
                ("agreed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("practice", models.JSONField(blank=True, default=list)),
                ("photos_done", models.PositiveIntegerField(default=0)),
                ("active_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kept_until",
                    models.DateTimeField(
                        blank=True, default=judging.models.crowd.after_idling, null=True
                    ),
                ),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("finished", "Finished"),
                            ("work_ran_out", "Work ran out"),
                            ("closed", "Cut short"),
                            ("left_out", "Left out before the end"),
                        ],
                        max_length=15,
                    ),
                ),
                (
                    "call",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="given_places",
                        to="judging.call",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="places",
                        to="judging.member",
                    ),
                ),
                (
                    "tried_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="judging.member",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="place",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="judging.place",
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="place",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="judging.place",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("place__isnull", False)),
                fields=["place", "state"],
                name="assignment_place",
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="workers",
                to="judging.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="call",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="call_number"),
        ),
        migrations.AddConstraint(
            model_name="call",
            constraint=models.CheckConstraint(
                condition=models.Q(("state__in", ["open", "paused", "closed"])), name="call_state"
            ),
        ),
        migrations.AddConstraint(
            model_name="call",
            constraint=models.CheckConstraint(
                condition=models.Q(("completion_code", ""), ("completion_url", ""), _negated=True),
                name="call_completion",
            ),
        ),
        migrations.AddConstraint(
            model_name="place",
            constraint=models.UniqueConstraint(fields=("call", "member"), name="place_member"),
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(
                condition=models.Q(("folded_id", ""), _negated=True),
                fields=("study", "folded_id"),
                name="worker_id",
            ),
        ),
    ]
