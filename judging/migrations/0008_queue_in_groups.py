"""The queue's index groups photos by the members who can add nothing to them."""

import hashlib
from typing import Any

from django.db import migrations, models


def hash_spent(apps: Any, schema_editor: Any) -> None:
    pools = apps.get_model("judging", "PhotoPool").objects.exclude(spent="")
    for spent in set(pools.values_list("spent", flat=True)):
        code = int.from_bytes(hashlib.sha256(spent.encode()).digest()[:7])
        pools.filter(spent=spent).update(spent_code=code)


class Migration(migrations.Migration):
    dependencies = [("judging", "0007_changes_in_steps")]

    operations = [
        migrations.RemoveIndex("photopool", "pool_queue"),
        migrations.AddField("photopool", "spent_code", models.BigIntegerField(default=0)),
        migrations.AddIndex(
            "photopool",
            models.Index(
                name="pool_queue",
                fields=["study", "reserved", "spent_code", "position", "topic_code"],
                condition=models.Q(wanted=True),
            ),
        ),
        migrations.AddIndex(
            "assignment",
            models.Index(
                name="assignment_done",
                fields=["member", "state", "photo"],
                condition=models.Q(state="done"),
            ),
        ),
        migrations.RunPython(hash_spent, migrations.RunPython.noop),
    ]
