"""The same cast for every test of a study: a small pooled study, and one person in each role."""

import io
import itertools

import pytest
from django.core.management import call_command
from django.test import Client
from PIL import Image

from judging.assessing.assignments import claim_photo
from judging.assessing.grades import GivenGrade, record_judgments
from judging.jobs.lifecycle import start_job
from judging.jobs.operations import operations
from judging.models import Member
from judging.people.accounts import accept_invitation
from judging.people.members import invite
from judging.people.options import Invitation
from judging.photos.importing import import_photos
from judging.runs.importing import NewRun, import_runs
from judging.runs.pool import build_pool
from judging.studies.editing import create_study
from scoring.core.grades import Grade
from scoring.core.records import PhotoRecord, Reading

#: Two systems' rankings, the same for every photo. They pool to five tags.
RUNS = {"alpha": ["sea", "sun", "car"], "beta": ["sun", "new york", "dog"]}

_stamps = itertools.count(1)


def picture(path, colour=(40, 110, 160), size=(64, 48)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path)
    return path


def add_runs(study, runs, **options):
    """`runs` maps each system to its rankings by photo id, or to one ranking for all photos."""
    keys = list(study.photos.values_list("key", flat=True))
    runs = [
        NewRun(name, r if isinstance(r, dict) else dict.fromkeys(keys, r))
        for name, r in runs.items()
    ]
    return import_runs(study=study, runs=runs, **options)


def join(study, name, role="assessor", **options):
    """A member who has come in through their link."""
    [(_, path)] = invite(study=study, invitation=Invitation(names=[name], role=role, **options))
    return accept_invitation(token=path.split("/")[-2])


def signed_in(member):
    client = Client()
    client.force_login(member.account if isinstance(member, Member) else member)
    return client


def grade(assignment, grades):
    """Give one grade to all of an assignment's tags, or the grades in a dict by tag (None
    withdraws).
    """
    grades = grades if isinstance(grades, dict) else dict.fromkeys(assignment.tags, grades)
    given = [
        GivenGrade(tag, value and Grade(value), next(_stamps), 1500)
        for tag, value in grades.items()
    ]
    return record_judgments(assignment=assignment, grades=given)


def judge_all(member, choose=lambda photo_id, tag: "good"):
    """Judge until there is nothing left, and return the assignments."""
    done = []
    while assignment := claim_photo(member=member):
        grade(assignment, {tag: choose(assignment.photo.key, tag) for tag in assignment.tags})
        done.append(assignment)
    return done


def start(member, name, *, files=(), review=True, **options):
    """Queue a job, as a page or the API would."""
    operation = operations()[name]
    options = operation.options(**options)
    return start_job(
        member=member, operation=operation, options=options, files=files, review=review
    )


def command(*arguments):
    """Run a command in this process, and return its standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.fixture(autouse=True)
def _own_storage(request, tmp_path_factory):
    if {"db", "transactional_db"} & set(request.fixturenames) or request.node.get_closest_marker(
        "django_db"
    ):
        settings = request.getfixturevalue("settings")
        settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")
        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "testserver"]


@pytest.fixture
def make_study(db, tmp_path):
    """Photos p1, p2, … in the topics coast (odd) and city (even), with `runs` imported
    and pooled.
    """

    def make(slug="shore", photos=3, runs=RUNS, pooled=True, **settings):
        study = create_study(slug=slug, **settings)
        image = picture(tmp_path / "picture.png")
        records = [
            PhotoRecord(
                f"p{n}",
                image_path=image,
                title=f"Photo {n}",
                tags=["beach"],
                topic=["city", "coast"][n % 2],
            )
            for n in range(1, photos + 1)
        ]
        if records:
            import_photos(study=study, photos=Reading(records))
        if records and runs:
            add_runs(study, runs)
            if pooled:
                build_pool(study=study)
        return study

    return make


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture
def admin(study):
    return join(study, "admin-1", "admin")


@pytest.fixture
def researcher(study):
    return join(study, "researcher-1", "researcher")


@pytest.fixture
def assessor(study):
    return join(study, "assessor-1")


@pytest.fixture
def outsider(make_study):
    """The admin of another study."""
    return join(make_study("elsewhere", photos=0), "outsider-1", "admin")


def add_photos(study, *records, **options):
    return import_photos(study=study, photos=Reading(list(records)), **options)


def pool_of(study, key="p1"):
    return study.pools.get(photo__key=key).tags
