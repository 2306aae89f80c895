"""A script's view of the API, and a study in which every route has something to work on."""

from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from judging.assessing.assignments import claim_photo, release_photo
from judging.crowd import joining
from judging.jobs.running import run_job
from judging.models import Member
from judging.people.api_tokens import create_token
from judging.publication.operations import start_import
from judging.quality.adjudication import adjudicate
from judging.runs.pool import build_pool
from judging.web.api.reference import openapi
from scoring.core.grades import Grade
from tests.cast import RUNS, add_runs, join, judge_all, start
from tests.workers import call_of

#: Method, path and definition, by operation id.
OPERATIONS = {
    operation["operationId"]: (method.upper(), path, operation)
    for path, operations in openapi()["paths"].items()
    for method, operation in operations.items()
}


def upload(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Script:
    """Sends a token and no cookie.

    Paths are taken from the study's address, unless they are whole.
    """

    def __init__(self, who, slug=None):
        self.token = create_token(
            account=who.account if isinstance(who, Member) else who, label="tests"
        )
        self.client = Client(enforce_csrf_checks=True, headers=bearer(self.token))
        self.base = f"/api/v1/studies/{slug or who.study.slug}/"

    def url(self, path):
        return path if path.startswith(("/", "http")) else self.base + path

    def send(self, method, path, body=None, status=200):
        response = getattr(self.client, method)(
            self.url(path), body or {}, content_type="application/json"
        )
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def download(self, path, status=200, **query):
        response = self.client.get(self.url(path), query)
        assert response.status_code == status, response.content
        return response

    def get(self, path, status=200, **query):
        return self.download(path, status, **query).json()

    def all(self, path, **query):
        page = self.get(path, **query)
        rows = page["results"]
        while page["next"]:
            page = self.get(page["next"])
            rows += page["results"]
        assert len(rows) == page["count"]
        return rows

    def job(self, path, state="done", **form):
        response = self.client.post(self.url(path), form)
        assert response.status_code == 202, response.content
        return self.finish(response.json(), state)

    def finish(self, job, state="done"):
        assert (job["state"], job["summary"]) == ("queued", None)
        run_job.call(job["id"])
        job = self.get(job["url"])
        assert job["state"] == state, job["error"]
        return job


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@dataclass
class Request:
    """For one operation: the parts of its path, its query and its body.

    `files` is one file's name and text.
    """

    name: str
    path: dict
    query: dict = field(default_factory=dict)
    body: dict = field(default_factory=dict)
    files: tuple = ()

    def send(self, client):
        method, path, _ = OPERATIONS[self.name]
        url, call = path.format(**self.path), getattr(client, method.lower())
        if self.files:
            return call(url, {"files": upload(*self.files), **self.body}, query_params=self.query)
        if method == "GET":
            return call(url, query_params=self.query)
        return call(url, self.body, content_type="application/json", query_params=self.query)

    def changed(self, part, name, value):
        return replace(self, **{part: {**getattr(self, part), name: value}})


def busy_study(make_study):
    """The members by role, and for each operation a request that succeeds for the admin."""
    study = make_study(photos=8, overlap=2)
    for number, photo in enumerate(study.photos.order_by("pk")):
        photo.split, photo.tags = (
            ("train", "test")[number % 2],
            ["beach", "sea", "sun", f"tag{number % 3}"],
        )
        photo.save()
    members = {role: join(study, f"{role}-1", role) for role in ("admin", "researcher", "assessor")}
    admin, second = members["admin"], join(study, "assessor-2")
    admin.account.set_password("a long password")
    admin.account.save()
    judge_all(members["assessor"], lambda photo, tag: "not_good" if tag == "car" else "good")
    judge_all(second, lambda photo, tag: "not_good" if tag in ("car", "dog") else "very_good")
    photo = study.photos.get(key="p1")
    adjudicate(member=admin, photo=photo, tag="dog", grade=Grade.GOOD)
    add_runs(study, {"late": {"p7": ["kite"], "p8": ["kite"]}})
    build_pool(study=study)
    release_photo(assignment=claim_photo(member=second), broken=True)
    # Its own assignment, whatever the assessors may still be owed.
    held = members["assessor"].assignments.first()
    held.pk, held.handle, held.member, held.state = None, "held", admin, "held"
    held.save()
    study.predictors.create(name="clip")
    job = start(admin, "recommend", strategies=["vote"])
    run_job.call(job.handle)
    study_import = start_import(account=admin.account, file=upload("a.zip", "PK"), name=None)
    run_job.call(study_import.handle)

    worker = joining.join(call=call_of(study), platform_id="id-1").member

    grade = {"assignment": held.handle, "tag": "sea", "grade": "good", "stamp": 10**12}
    details = {
        "create_study": {"body": {"slug": "another"}},
        "import_study": {"files": ("study.zip", "not a zip")},
        "get_import": {"path": {"id": study_import.handle}},
        "delete_study": {"query": {"name": study.slug}},
        "import_photos": {"files": ("photos.csv", "photo_id,tags\np9,sea sun\n")},
        "remove_photos": {"body": {"photo_ids": ["p1"]}},
        "get_image": {"path": {"id": photo.handle}},
        "dismiss_broken_images": {"body": {"photo_ids": ["p7", "p8"]}},
        "offer_photos_again": {"body": {"photo_ids": ["p7", "p8"]}},
        "import_runs": {"files": ("gamma.csv", "photo_id,tags\np1,sky sea\n")},
        "import_predictions": {"files": ("clip.csv", "photo_id,tag,score\np1,sea,0.9\n")},
        "remove_predictions": {"body": {"model": "clip"}},
        "remove_run": {"body": {"system": next(iter(RUNS))}},
        "tune": {"body": {"strategies": ["vote"], "m": [2, 3]}},
        "sample": {"body": {"size": 4, "replace": True}},
        "invite": {"body": {"names": ["assessor-3"]}},
        "import_judgments": {
            "files": ("grades.csv", "photo_id,tag,grade,assessor\np1,sea,good,assessor-9\n")
        },
        "adjudicate": {"body": {"photo_id": "p2", "tag": "dog", "grade": "good"}},
        "export": {"path": {"kind": "qrels"}},
        "open_call": {"body": {"quota": 2, "places": 3}},
        "update_worker": {"path": {"id": worker.handle}, "body": {"excluded": True}},
        "erase_worker": {"path": {"id": worker.handle}},
        "save_grades": {"body": {"grades": [grade]}},
    }
    requests = {}
    for name, (_, path, _) in OPERATIONS.items():
        parts = {
            "slug": study.slug,
            "id": job.handle if "/jobs/" in path else second.handle,
            "handle": held.handle,
            "number": 1,
        }
        given = details.get(name, {})
        parts = {
            key: value
            for key, value in (parts | given.pop("path", {})).items()
            if f"{{{key}}}" in path
        }
        requests[name] = Request(name, parts, **given)
    return members, requests
