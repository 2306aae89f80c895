"""Large changes are carried out in steps, and running servers can be told from stopped ones."""

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("judging", "0006_image_names")]

    operations = [
        migrations.AddField(
            "study", "change", models.CharField(blank=True, editable=False, max_length=24)
        ),
        migrations.AddField(
            "study", "steps_left", models.PositiveIntegerField(default=0, editable=False)
        ),
        migrations.CreateModel(
            "Step",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("change", models.CharField(max_length=24)),
                ("action", models.TextField()),
                ("arguments", models.JSONField()),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
            options={"indexes": [models.Index(fields=["change", "id"], name="step_order")]},
        ),
        migrations.CreateModel(
            "Heartbeat",
            [
                ("process", models.CharField(max_length=24, primary_key=True, serialize=False)),
                ("host", models.TextField()),
                ("at", models.DateTimeField()),
            ],
        ),
    ]
