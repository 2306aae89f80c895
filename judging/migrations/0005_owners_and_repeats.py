"""Runs get owners, revoked links are marked, and a form that is sent twice is recognised."""

import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Q


def mark_revoked_links(apps: Apps, schema_editor: object) -> None:
    """Someone with no way in had their link revoked, unless they came with imported grades."""
    members = apps.get_model("judging", "Member").objects
    graders = apps.get_model("judging", "GradeChange").objects.values("member")
    shut_out = members.filter(removed=False, account=None, link_hash="")
    shut_out.filter(Q(joined_at__isnull=False) | ~Q(pk__in=graders)).update(link_revoked=True)


class Migration(migrations.Migration):
    dependencies = [("judging", "0004_study_edition")]

    operations = [
        migrations.CreateModel(
            "Submission",
            [
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("browser", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("location", models.TextField(blank=True)),
                ("cookies", models.JSONField(default=list)),
            ],
        ),
        migrations.AddField("account", "may_replace_study", models.BooleanField(default=False)),
        migrations.AddField("job", "revision", models.PositiveIntegerField(blank=True, null=True)),
        migrations.AddField("member", "link_revoked", models.BooleanField(default=False)),
        migrations.AddField(
            "run",
            "owner",
            models.ForeignKey(
                "judging.member", models.SET_NULL, blank=True, null=True, related_name="runs"
            ),
        ),
        migrations.RunPython(mark_revoked_links, migrations.RunPython.noop),
    ]
