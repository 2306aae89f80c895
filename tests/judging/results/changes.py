"""Random changes of every kind to the study "shore", and all that is shown of it."""

import json
import random
import sys
import time
from dataclasses import asdict
from pathlib import Path
from unittest import mock

from judging.assessing.assignments import claim_photo
from judging.assessing.grades import GivenGrade, record_judgments
from judging.backups.restoring import restore
from judging.backups.saving import back_up
from judging.db.transactions import writing
from judging.models import Study
from judging.people.members import remove_member, update_member
from judging.people.options import MemberChange
from judging.photos.removal import remove_photos
from judging.quality import dashboard
from judging.quality.adjudication import adjudicate
from judging.quality.importing import import_judgments
from judging.queue import reuse
from judging.results.exports import EXPORTS, build_export, export_offer
from judging.results.options import ExportOptions, ReportOptions, Scope
from judging.results.reports import build_report, study_selection
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from judging.studies.deletion import delete_study
from judging.studies.editing import create_study, update_study
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, PhotoRecord, Reading
from scoring.errors import InputError
from scoring.report.browse import browse
from scoring.report.formats.data import as_dict
from tests.cast import add_photos, add_runs, join

TAGS = ["sea", "sun", "Sun", "new york", "東京", 'a "b"', "car", "dog", "fog", "sky"]
GRADES = list(Grade)


def someone(study, rng):
    return rng.choice(study.members.filter(removed=False).order_by("pk"))


def save(assignment, grades):
    stamp = time.time_ns() // 1_000_000
    given = [GivenGrade(tag, grade, stamp) for tag, grade in grades.items()]
    record_judgments(assignment=assignment, grades=given)


def grade(study, rng):
    for member in study.members.filter(account__isnull=False).order_by("pk"):
        if assignment := claim_photo(member=member):
            tags = sorted(assignment.tags)[rng.choice([0, 0, 0, 1]) :]
            save(assignment, {tag: rng.choice(GRADES) for tag in tags})


def revise(study, rng, grades=GRADES):
    for assignment in study.assignments.order_by("-pk")[:2]:
        save(assignment, {rng.choice(sorted(assignment.tags)): rng.choice(grades)})


def withdraw(study, rng):
    revise(study, rng, [None])


def settle(study, rng):
    """Adjudicate, or withdraw that."""
    for pool in study.pools.order_by("pk")[:2]:
        given = rng.choice([*GRADES, None, None])
        adjudicate(member=someone(study, rng), photo=pool.photo, tag=pool.tags[0], grade=given)


def import_grades(study, rng):
    key, name = rng.choice(study.photos.order_by("pk")).key, f"imported-{rng.randrange(2)}"
    records = [
        JudgmentRecord(key, tag, rng.choice(GRADES), assessor=name, adjudication=rng.random() < 0.2)
        for tag in rng.sample(TAGS, 5)
    ]
    import_judgments(study=study, judgments=Reading(records), source="grades")


def exclude(study, rng):
    member = someone(study, rng)
    update_member(member=member, change=MemberChange(excluded=not member.excluded))


def unblind(study, rng):
    for member in study.members.filter(unblinded=False, removed=False):
        for role in ("researcher", "assessor"):
            update_member(member=member, change=MemberChange(role=role))


def rename(study, rng):
    """No service does this, so it stands for any later one that takes the study's lock."""
    with writing(study):
        for member in study.members.order_by("pk"):
            study.members.filter(pk=member.pk).update(name=f"name-{rng.random()}")


def replace_member(study, rng):
    remove_member(member=someone(study, rng))
    join(study, f"assessor-{rng.random()}")


def import_run(study, rng, system=None):
    keys = study.photos.order_by("pk").values_list("key", flat=True)
    rankings = {key: rng.choices(TAGS, k=rng.choice([2, 7])) for key in keys[rng.randrange(2) :]}
    add_runs(study, {system or rng.choice("abc"): rankings}, replace=True)


def drop_run(study, rng):
    if study.runs.count() > 1:
        remove_run(run=rng.choice(study.runs.order_by("pk")))


def pool(study, rng):
    with mock.patch("secrets.randbits", rng.getrandbits):
        build_pool(study=study)


def import_photo(study, rng, key=None):
    record = PhotoRecord(
        key or f"p{rng.randrange(8)}",
        image_url="https://example.org/photo.jpg",
        tags=rng.sample(TAGS, 2),
        gold_tags=rng.sample(TAGS, 2),
        topic=rng.choice(["coast", "city"]),
        split=rng.choice(["train", "test"]),
    )
    add_photos(study, record)


def drop_photos(study, rng):
    remove_photos(study=study, photos=study.photos.filter(key__gte="p5"))


def change_settings(study, rng):
    overlap = {"overlap": rng.choice([1, 2]), "overlap_share": rng.choice([50, 100])}
    update_study(study=study, **overlap, economy=not study.economy, depth=study.depth + 1)


def begin(rng):
    rules = {"normalize": rng.choice(["", "hashtag"]), "own_tags": rng.choice(["keep", "drop"])}
    study = create_study(slug="shore", depth=6, overlap=2, **rules)
    for number in range(6):
        import_photo(study, rng, f"p{number}")
    for system in "ab":
        import_run(study, rng, system)
        join(study, f"assessor-{system}")
    pool(study, rng)
    grade(study, rng)


def begin_again(study, rng):
    delete_study(study=study, typed_name="shore")
    begin(rng)


CHANGES = [grade, revise, withdraw, settle, import_grades, exclude, unblind, rename, replace_member]
CHANGES += [import_run, drop_run, pool, import_photo, drop_photos, change_settings, begin_again]


def change(name, seed, backup):
    study, rng = Study.objects.get(slug="shore"), random.Random(seed)
    if name == "back_up":
        back_up(path=Path(backup), replace=True)
    elif name == "restore":
        restore(path=Path(backup), replace=True)
    else:
        {each.__name__: each for each in CHANGES}[name](study, rng)


def shown():
    """As JSON, so that two processes can compare it."""
    study = Study.objects.get(slug="shore")

    def exported(kind):
        export = build_export(study, kind, ExportOptions())
        return export.summary, export.warnings, ["".join(text) for text in export.files.values()]

    def or_refusal(compute):
        try:
            return compute()
        except InputError as error:
            return str(error)

    parts = [
        lambda: as_dict(build_report(study, ReportOptions())),
        lambda: build_report(study, ReportOptions(split="test", unjudged="not-good")).systems,
        lambda: list(map(asdict, browse(study_selection(study, Scope())))),
        lambda: repr([export_offer(study, kind, ExportOptions()) for kind in EXPORTS]),
        lambda: asdict(dashboard.agreement(study)),
        lambda: [exported(kind) for kind in ("pool", "runs", "judgments", "qrels")],
    ]
    return json.loads(json.dumps(list(map(or_refusal, parts))))


def serve():
    """In a second process: make the change that each line of input names, and print `shown`."""
    reuse.WORTH_SHELVING = 1
    for line in sys.stdin:
        if order := json.loads(line):
            change(*order)
        print(json.dumps(shown()), flush=True)
