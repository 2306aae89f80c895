"""Generated studies for a real server, and an assessor who judges them over HTTP as the
page does.
"""

import json
import tempfile
import time
from pathlib import Path

from judging.people.options import Invitation
from tests.servers import Visitor

GRADES = ["very_good", "good", "not_good", "dont_know"]


class Assessor(Visitor):
    def __init__(self, link, slug):
        super().__init__(link)
        self.api, self.stamp = f"/api/v1/studies/{slug}/judging/", 0

    def claim(self, **wish):
        return self.post(self.api + "next/", wish)

    def given(self, assignment, tag, grade):
        """A grade, stamped and ready to be sent."""
        self.stamp = max(self.stamp + 1, int(time.time() * 1000))
        return {
            "assignment": assignment["id"],
            "tag": tag,
            "grade": grade,
            "stamp": self.stamp,
            "milliseconds": 2000,
        }

    def save(self, grades):
        receipt = self.post(self.api + "grades/", {"grades": grades})
        assert receipt["refusals"] == [None] * len(grades), receipt
        return receipt

    def finish(self, assignment):
        return self.save(
            [self.given(assignment, item["tag"], "good") for item in assignment["tags"]]
        )


class CrowdWorker(Assessor):
    """Comes in through a call's link, with an id. `got_in` says whether there was a place."""

    may_be_turned_away = True


def served_study(server, slug, **options):
    """Make a `generated_study` in the server's installation, and return the assessors' links."""
    code = (
        f"from tests.assessors import *; print(json.dumps(generated_study({slug!r}, "
        f"**{options!r})))"
    )
    return [server.url + path for path in json.loads(server.python(code))]


def generated_study(slug, *, photos, assessors, tags=25, judged=0.0, **settings):
    """Photos with `tags` pooled tags each, of which the share `judged` is finished.

    Returns the invitations' paths.
    """
    from judging.people.members import invite
    from judging.photos.importing import import_photos
    from judging.runs.importing import NewRun, import_runs
    from judging.runs.pool import build_pool
    from judging.studies.editing import create_study
    from scoring.core.records import PhotoRecord, Reading
    from tests.cast import picture

    study = create_study(slug=slug, **settings)
    with tempfile.TemporaryDirectory() as folder:
        image = picture(Path(folder, "picture.png"))
        context = {
            "owner": "owner1",
            "description": "A <b>generated</b> photo. " * 8,
            "tags": ["own", "tags"],
        }
        records = [
            PhotoRecord(f"p{n}", image_path=image, title=f"Photo {n}", **context)
            for n in range(photos)
        ]
        import_photos(study=study, photos=Reading(records))
    pools = {f"p{n}": [f"tag{(n * 31 + i) % 5000}" for i in range(tags)] for n in range(photos)}
    runs = [
        NewRun(f"system-{i}", {key: pool[i : i + 10] for key, pool in pools.items()})
        for i in range(0, tags, 10)
    ]
    import_runs(study=study, runs=runs)
    build_pool(study=study)
    invited = invite(
        study=study, invitation=Invitation(names=[f"assessor-{n + 1}" for n in range(assessors)])
    )
    if judged:
        _finish_first(study, int(photos * judged), [member.pk for member, _ in invited])
    return [path for _, path in invited]


def _finish_first(study, count, member_ids):
    """Leave the rows that the members would have, had they taken turns at the head of the queue."""
    from django.db import connection
    from django.utils import timezone

    from judging.assessing.grades import GRADED
    from judging.db.bulk import as_json, as_time, execute, insert
    from judging.db.transactions import writing
    from judging.models import Assignment
    from judging.models.handles import new_handle
    from judging.queue import workload

    pools = study.pools.order_by("position").values_list("pk", "tags")[:count]
    work = [(pk, member_ids[n % len(member_ids)], tags) for n, (pk, tags) in enumerate(pools)]
    now, graded = as_time(timezone.now()), ", ".join(GRADED)
    with writing(study):
        insert(
            Assignment,
            [
                "study_id",
                "photo_id",
                "member_id",
                "tags",
                "handle",
                "state",
                "ahead",
                "created_at",
                "expires_at",
            ],
            (
                (study.pk, pk, member, as_json(tags), new_handle(), "done", False, now, now)
                for pk, member, tags in work
            ),
        )
        each = "json_each" if connection.vendor == "sqlite" else "jsonb_array_elements_text"
        execute(
            f"INSERT INTO judging_judgment ({graded}, late) SELECT photo_id, member_id, tag.value, "
            f"'good', false, true, created_at, false FROM judging_assignment, {each}(tags) AS tag "
            "WHERE study_id = %s",
            [study.pk],
        )
        execute(
            f"INSERT INTO judging_gradechange ({graded}, adjudication, stamp) SELECT {graded}, "
            "late, 1 FROM judging_judgment WHERE member_id IN (SELECT id FROM judging_member WHERE "
            "study_id = %s)",
            [study.pk],
        )
        workload.refresh(study, [pk for pk, _, _ in work])
