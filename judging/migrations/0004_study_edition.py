"""A study says when it has changed, so that what was read from it can be used again."""

from django.db import migrations, models

import judging.models.handles


class Migration(migrations.Migration):
    dependencies = [("judging", "0003_one_job_queue")]

    operations = [
        migrations.AddField(
            "study",
            "edition",
            models.CharField(
                blank=True, default=judging.models.handles.new_handle, editable=False, max_length=24
            ),
        )
    ]
