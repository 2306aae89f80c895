"""A photo keeps its image's path as it was given. The release did not, so its photos have none."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("judging", "0005_owners_and_repeats")]

    operations = [
        migrations.AddField(
            "photo", "image_name", models.TextField(blank=True, db_default="", default="")
        )
    ]
