"""A small simulated installation with a row in every table.

`python -m tests.judging.backups.sample` archives it.

The archive that a release wrote must stay as it is, since it stands for the backups that people
have.
"""

import json
import tempfile
from pathlib import Path

ARCHIVE = Path(__file__).with_name("backup-1.zip")
EXPECTED = ARCHIVE.with_suffix(".json")
PASSWORD = "a simulated password"
#: Python, SQLite and PostgreSQL's collations each sort these differently.
TAGS = ["sea", "Sea", "new york", "Zoo", "éclair", "東京", "100%", "#tag", "_x", 'a "b" \\c', "🌊"]


def build(folder):
    from django.core.files.uploadedfile import SimpleUploadedFile

    from judging.crowd import joining
    from judging.crowd.practice import Known, end_practice, set_known_answers
    from judging.crowd.trial import start_trial
    from judging.jobs.running import run_job
    from judging.models import Account
    from judging.photos.importing import import_photos
    from judging.quality.adjudication import adjudicate
    from judging.runs.pool import build_pool
    from judging.studies.editing import create_study
    from scoring.core.grades import Grade
    from scoring.core.records import PhotoRecord, Reading
    from tests.cast import add_runs, command, join, judge_all, picture, start
    from tests.workers import call_of

    owner = Account.objects.create_superuser("owner1", password=PASSWORD)
    command("create_token", "owner1")
    study = create_study(slug="sample", admin=owner, simulated=True, overlap=2)
    photos = [
        PhotoRecord(
            key,
            image_path=picture(folder / f"{n}.png", (40 * n, 90, 160), (16, 12)),
            title=f"Simulated “{key}”",
            description="Two\nlines",
            tags=TAGS[n : n + 3],
            gold_tags=TAGS[n + 3 : n + 5],
            topic=["coast", "City", "éco"][n % 3],
        )
        for n, key in enumerate(["p2", "P10", "é 1", "_4", "p-5", "東"])
    ]
    import_photos(study=study, photos=Reading(photos))
    add_runs(study, {"alpha": TAGS[:6], "Zeta": TAGS[::-2]})
    command("recommend", "sample", "--strategy", "vote+")
    admin = study.members.get()
    upload = SimpleUploadedFile(
        "élan.json", json.dumps({photo.id: TAGS[2:5] for photo in photos}).encode()
    )
    run_job.call(start(admin, "import_runs", files=[upload], review=False).handle)
    scores = SimpleUploadedFile("clip.json", json.dumps({"p2": {TAGS[2]: 0.25}}).encode())
    run_job.call(start(admin, "import_predictions", files=[scores], review=False).handle)
    build_pool(study=study)
    grades = list(Grade)
    for n, name in enumerate(["assessor-b", "Assessor C"]):
        judge_all(
            join(study, name),
            lambda key, tag, n=n: grades[(len(key) + len(tag) + n * (tag < "a")) % 4],
        )
    adjudicate(member=admin, photo=study.photos.get(key="p2"), tag="Sea", grade=Grade.VERY_GOOD)
    settled = {"sea": Known(Grade.GOOD, "A reason")}
    photo = study.photos.get(key="_4")
    set_known_answers(admin=admin, photo=photo, answers=settled, for_practice=True)
    add_runs(study, {"late": ["kite"]})
    build_pool(study=study)
    call = call_of(study, checks=2)
    place = joining.join(call=call, platform_id="東 1")
    end_practice(place=place, photo=None)
    judge_all(place.member)
    start_trial(admin=admin, call=call)
    return study


def results():
    """What no later release may lose or change."""
    from tests.cast import command

    report = json.loads(command("report", "sample", "--format", "json")[0])
    qrels = command("export", "sample", "qrels", "--graded", "-o", "-")[0]
    return {"systems": report["systems"], "qrels": sorted(qrels.splitlines())}


if __name__ == "__main__":
    from tests.servers import Server

    with tempfile.TemporaryDirectory() as name, Server(name, postgres="") as server:
        code = f"import json, pathlib; from {__spec__.name} import *; build(pathlib.Path({name!r}))"
        EXPECTED.write_text(
            server.python(f"{code}; print(json.dumps(results(), indent=1))"), "utf-8"
        )
        print(server.run("backup", ARCHIVE, "--replace").stdout)
