from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.models import Account, Study
from judging.people.members import admit_admin
from judging.quality.adjudication import adjudicate
from judging.studies.deletion import delete_study
from scoring.core.grades import Grade
from tests.cast import join, judge_all, signed_in, start


def everything(settings):
    rows = {
        model: list(model.objects.order_by("pk").values())
        for model in apps.get_app_config("judging").get_models()
    }
    return rows, sorted(path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())


def in_use(study):
    admin = join(study, "admin-9", "admin")
    judge_all(join(study, "assessor-9"))
    adjudicate(member=admin, photo=study.photos.first(), tag="sea", grade=Grade.NOT_GOOD)
    start(
        admin,
        "import_runs",
        files=[SimpleUploadedFile("a.csv", b"photo_id,tag\np1,x\n")],
    )
    return admin


def test_all_of_the_study_goes_and_nothing_else(make_study, settings):
    owner = Account.objects.create_user("owner1", password="a long enough phrase")
    in_use(make_study("kept"))
    before = everything(settings)
    doomed = make_study("doomed")
    admit_admin(study=doomed, account=owner)
    client = signed_in(in_use(doomed))

    assert "3 photos, 2 runs and 15 judgments" in client.get("/studies/doomed/delete/").text
    page = client.post("/studies/doomed/delete/", {"name": "doomed"}, follow=True)

    assert "The study doomed has been deleted." in page.text
    connection.check_constraints()
    assert Account.objects.filter(may_replace_study=True).get() == owner
    Account.objects.update(may_replace_study=False)
    assert everything(settings) == before


@pytest.mark.parametrize("typed", ["", "Shore", "shor", "elsewhere"])
def test_the_name_must_be_typed(admin, outsider, typed):
    page = signed_in(admin).post("/studies/shore/delete/", {"name": typed})
    assert ("Nothing was deleted" if typed else "is required") in page.text
    assert Study.objects.count() == 2


def test_the_number_of_queries_does_not_grow_with_the_study(make_study):
    counts = []
    for photos in (1, 150):
        study = make_study(f"of-{photos}", photos=photos)
        with CaptureQueriesContext(connection) as queries:
            delete_study(study=study, typed_name=study.slug)
        counts.append(len(queries))
    assert counts[0] == counts[1]
