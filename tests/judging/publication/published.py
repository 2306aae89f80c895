"""Studies in every state with simulated grades, and their publications."""

import io
import json
import random
import zipfile
from unittest import mock

from django.apps import apps

from judging.assessing.assignments import claim_photo
from judging.models import Study
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.quality.adjudication import adjudicate
from judging.quality.importing import import_judgments
from judging.runs.importing import NewRun, import_runs
from judging.runs.pool import build_pool
from judging.studies.editing import create_study
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, PhotoRecord, Reading
from tests.cast import add_photos, add_runs, command, grade, join
from tests.studies import AWKWARD_NAMES, AWKWARD_TAGS

TAGS = [*AWKWARD_TAGS, "Sun", "sun", "NA", "a,b", 'say "hi"', "'=x", "a\u2028b", "Total", "é"]
IDS = ["{}", "#{}", "my photo {}", "{}%", "={}", "00{}"]
TUNED = {
    "strategy": "vote+",
    "parameters": {"m": 25, "ks": 0.5},
    "corpus": "the study’s other photos",
    "once_per_owner": False,
    "tuned_on": "train",
    "tuned_for": "P@5",
}


def photo_ids(count):
    return [IDS[number % len(IDS)].format(number) for number in range(count)]


def random_run(rng, ids):
    """Longer than the pool is deep, with repeats, empty lists and missing photos."""
    return {
        key: rng.choices(TAGS, k=rng.choice([0, 3, 9, 9, 9]))
        for key in ids[1:]
        if rng.random() < 0.9
    }


def pool(study, rng):
    """With a seeded queue."""
    with mock.patch("secrets.randbits", rng.getrandbits):
        build_pool(study=study)


def judge(member, rng, photos=None):
    """All that there is, or so many photos."""
    done = 0
    while done != photos and (assignment := claim_photo(member=member)):
        scale = [*Grade, Grade.NOT_GOOD, Grade.NOT_GOOD]
        grade(assignment, {tag: rng.choice(scale) for tag in sorted(assignment.tags)})
        done += 1


def make(seed=0, *, photos=12, judged=None, images=True, **settings):
    """The study "shore", whose people's names all start with SECRET."""
    rng, ids = random.Random(seed), photo_ids(photos)
    study = create_study(slug="shore", **{"depth": 7, **settings})
    records = [
        PhotoRecord(
            key,
            image_url=f"https://images.example/{number}.jpg?size=l",
            title=rng.choice(["", "=title", "<b>Tom & 東京</b>"]),
            description=rng.choice(["", 'two\nlines, "quoted"']),
            owner="owner1",
            tags=rng.sample(TAGS, rng.randint(0, 8)),
            shown_tags=rng.choice([[], ["As Shown"]]),
            gold_tags=rng.sample(TAGS, rng.randint(0, 3)),
            page_url=f"https://photos.example/{number}",
            licence="CC BY 2.0",
            topic=["coast", "city, old", ""][number % 3],
            split=["train", "test"][number % 2],
        )
        for number, key in enumerate(ids)
    ]
    rng.shuffle(records)
    add_photos(study, *records)
    runs = [NewRun(name, random_run(rng, ids)) for name in ("my run", *AWKWARD_NAMES[::2])]
    runs[0].provenance = TUNED
    import_runs(study=study, runs=runs)
    pool(study, rng)
    # In the order of their first grades, which is not that of their names.
    for letter in "ZAM"[: study.overlap]:
        judge(join(study, f"SECRET {letter}"), rng, judged)
    if not images:
        study.photos.update(image_url="")
    return study


def complicate(study, seed=0):
    """Retired tags, an excluded and an unblinded assessor, adjudications, grades that are imported,
    simulated or outside the pool, a system that is not pooled, and a photo that is not either.
    """
    rng, ids = random.Random(seed), photo_ids(study.photos.count())
    add_runs(study, {"my run": random_run(rng, ids)}, replace=True)
    pool(study, rng)
    careless, admin = join(study, "SECRET careless"), join(study, "SECRET admin", "admin")
    judge(careless, rng, 2)
    update_member(member=careless, change=MemberChange(excluded=True))
    judge(admin, rng, 6)
    pools = [each for each in study.pools.order_by("pk") if each.tags]
    for each in pools[:3]:
        adjudicate(member=admin, photo=each.photo, tag=each.tags[0], grade=Grade.VERY_GOOD)
    outside = [
        JudgmentRecord(pools[0].photo.key, tag, Grade.GOOD, assessor="SECRET file", simulated=True)
        for tag in (pools[0].tags[-1], "neverpooled")
    ]
    import_judgments(study=study, judgments=Reading(outside), source="file")
    add_photos(study, PhotoRecord("newcomer", split="test", licence="CC0"))
    add_runs(study, {"late": random_run(rng, [*ids, "newcomer"])})
    study.refresh_from_db()
    assert any(each.retired for each in study.pools.all())
    return study


def export(path, slug="shore", *flags):
    command("export", slug, "publication", "-o", path, *flags)
    return path


def files_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def report_of(slug, *flags):
    return json.loads(command("report", slug, "--format", "json", *flags)[0])


def imported(path, name="copy"):
    command("import_study", path, "--name", name)
    return Study.objects.get(slug=name)


def row_counts():
    models = apps.get_app_config("judging").get_models()
    return {model.__name__: model.objects.count() for model in models}
