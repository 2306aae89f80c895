"""A job's stored state gives way to its task's status, and every way in stores options alike."""

from typing import Any

from django.db import migrations, models


def convert_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("judging", "Job").objects
    tasks = apps.get_model("django_tasks_database", "DBTaskResult").objects
    # A confirmed job has two tasks, of which the later is the one that counts.
    latest = {task.args_kwargs["args"][0]: task.pk for task in tasks.order_by("enqueued_at")}
    for job in jobs.all():
        job.task_id = latest.get(job.handle)
        job.discarded = job.state == "discarded"
        job.finished = job.state in ("review", "done", "failed")
        for group in ("parameters", "grid"):
            job.options.update(job.options.pop(group, None) or {})
        if job.options.pop("with_ids", False):
            job.options["hint_files"] = ["ids"]
        job.save()
    # PostgreSQL alters no table that has deferred checks waiting.
    schema_editor.connection.check_constraints(table_names=["judging_job"])


def recount_disputes(apps: Any, schema_editor: Any) -> None:
    """The queue's counts now include ties on tags that have left the pool."""
    apps.get_model("judging", "PhotoPool").objects.exclude(retired=[]).update(stale=True)


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0002_topics_in_the_queue"),
        ("django_tasks_database", "0021_conditional_partial_index_ordering"),
    ]

    operations = [
        migrations.AddField("job", "task_id", models.UUIDField(blank=True, null=True)),
        migrations.AddField("job", "discarded", models.BooleanField(default=False)),
        migrations.AddField("job", "finished", models.BooleanField(default=False)),
        migrations.RunPython(convert_jobs),
        migrations.RemoveField("job", "state"),
        migrations.RunPython(recount_disputes),
    ]
