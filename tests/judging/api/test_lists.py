"""Paging, and a number of queries that does not grow with the rows."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.crowd import joining
from judging.models import Account, ApiToken, Assignment, Job, Study
from judging.people.members import invite
from judging.people.options import Invitation
from judging.quality.importing import import_judgments
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, Reading
from tests.cast import signed_in
from tests.judging.api.script import OPERATIONS, Script
from tests.workers import call_of

LISTS = [
    path
    for _, path, op in OPERATIONS.values()
    if "page" in [p["name"] for p in op.get("parameters", ())]
]


def fill(make_study, slug, rows):
    study = make_study(
        slug, photos=rows, runs={f"s{n}": {f"p{n + 1}": ["sea", "sun"]} for n in range(rows)}
    )
    members = [
        member
        for member, _ in invite(
            study=study, invitation=Invitation(names=[f"assessor-{n}" for n in range(rows + 1)])
        )
    ]
    records = []
    for n, photo in enumerate(study.photos.order_by("pk")):
        study.photos.filter(pk=photo.pk).update(topic=f"topic {n}")
        records += [
            JudgmentRecord(photo.key, "sea", grade, assessor=members[n + offset].name)
            for offset, grade in enumerate([Grade.GOOD, Grade.NOT_GOOD])
        ]
        joining.join(call=call_of(study), platform_id=f"id-{n}")
        study.predictors.create(name=f"model {n}", owner=members[n])
        Job.objects.create(study=study, member=members[n], kind="pool", finished=True)
        Assignment.objects.create(
            study=study,
            member=members[n],
            photo=photo,
            tags=["sea"],
            state="broken",
            expires_at=study.created_at,
        )
    import_judgments(study=study, judgments=Reading(records), source="grades")
    Study.objects.bulk_create(Study(slug=f"{slug}-{n}") for n in range(rows))


def test_each_list_takes_as_many_queries_for_100_rows_as_for_1(make_study):
    account, queries = Account.objects.create_superuser("admin-1"), {}
    assert len(LISTS) == 16
    for slug, rows in (("small", 1), ("large", 100)):
        fill(make_study, slug, rows)
        ApiToken.objects.bulk_create(
            ApiToken(account=account, label="old", token_hash=f"{slug}{n}") for n in range(rows)
        )
        script, browser, queries[rows] = Script(account, slug), signed_in(account), {}
        script.get("")
        for path in LISTS:
            with CaptureQueriesContext(connection) as captured:
                assert len(script.get(path.format(slug=slug))["results"]) >= rows, path
            queries[rows][path] = sum("apitoken" not in query["sql"] for query in captured)
        with CaptureQueriesContext(connection) as captured:
            assert browser.get("/account/tokens/").status_code == 200
        queries[rows]["tokens"] = len(captured)
    assert queries[100] == queries[1]


def test_pages_keep_the_filter_and_end_empty(make_study):
    script = Script(Account.objects.create_superuser("admin-1"), make_study(photos=9).slug)
    first = script.get("photos/", topic="coast", page_size=2)
    assert (first["count"], first["previous"]) == (5, None)
    assert script.get(script.get(first["next"])["previous"]) == first
    assert [row["photo_id"] for row in script.all("photos/", topic="coast", page_size=2)] == [
        "p1",
        "p3",
        "p5",
        "p7",
        "p9",
    ]
    assert script.get("photos/", page_size=9)["next"] is None
    beyond = script.get("photos/", page=1_000_000_000, page_size=1000)
    assert (beyond["count"], beyond["results"], beyond["next"]) == (9, [], None)
    assert script.get("photos/", 400, page_size=1001)["detail"].startswith("page_size: ")
    assert script.get("photos/", 400, topics="coast")["detail"].startswith('Unknown: "topics"')
