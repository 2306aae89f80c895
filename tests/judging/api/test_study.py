"""Running a study through the API."""

import csv
import io
import json
import zipfile

import pytest
import pytrec_eval
from django.test import Client
from PIL import Image
from sklearn.metrics import cohen_kappa_score

from judging.assessing.assignments import claim_photo, release_photo
from judging.models import Account, Study
from tests.cast import add_runs, command, grade, judge_all, signed_in
from tests.judging.api.script import Script, upload


def simulated_grade(name, tag):
    """The two assessors differ on tags of four letters."""
    return "good" if len(tag) > 5 or (len(tag) == 4 and name == "assessor-1") else "not_good"


def judge(link, name, base):
    browser, given = Client(), 0
    assert browser.post(link).status_code == 302
    while work := browser.post(base + "judging/next/", {}, content_type="application/json").json()[
        "assignment"
    ]:
        grades = [
            {
                "assignment": work["id"],
                "tag": row["tag"],
                "grade": simulated_grade(name, row["tag"]),
                "stamp": 1,
            }
            for row in work["tags"]
        ]
        receipt = browser.post(
            base + "judging/grades/", {"grades": grades}, content_type="application/json"
        ).json()
        given += receipt["refusals"].count(None)
    return given


def test_from_nothing_to_adjudicated_qrels(db, reference):
    script = Script(Account.objects.create_superuser("admin-1", password="a long password"), "cars")

    def files(folder):
        return [
            upload(path.name, path.read_bytes()) for path in sorted((reference / folder).iterdir())
        ]

    def next_step():
        return script.get("progress/")["next_step"]

    script.send("post", "/api/v1/studies/", {"slug": "cars", "overlap": 2}, 201)
    assert next_step() == "photos"
    assert script.job("photos/", files=files("flickr-cars"))["summary"]["data"]["added"] == 48
    assert next_step() == "runs"
    script.job("runs/", files=files("flickr-cars-runs"))
    assert [(run["photos"], run["pooled"]) for run in script.all("runs/")] == [(47, False)] * 4

    cost = script.job("pool/", "review", review=True)
    assert (cost["summary"]["data"]["to_judge"], next_step()) == (682, "pool")
    script.finish(script.send("post", cost["url"] + "confirm/", status=202))
    assert next_step() == "people"
    invited = script.send("post", "members/", {"names": ["assessor-1", "assessor-2"]}, 201)[
        "results"
    ]
    assert [judge(row["link"], row["member"]["name"], script.base) for row in invited] == [682, 682]

    votes = sorted(
        script.all("judgments/", page_size=500), key=lambda row: (row["photo_id"], row["tag"])
    )
    first, second = (
        [row["grade"] for row in votes if row["assessor"] == f"assessor-{n}"] for n in (1, 2)
    )
    assert script.get("agreement/")["pairs"][0]["kappa"] == pytest.approx(
        cohen_kappa_score(first, second)
    )
    assert [row["grades"]["good"] for row in script.all("assessors/")] == [
        first.count("good"),
        second.count("good"),
    ]

    pooled = {(row["photo_id"], row["tag"]) for row in votes}
    disputes = {
        (d["photo"]["photo_id"], t["tag"])
        for d in script.all("disputes/", page_size=7)
        for t in d["tags"]
    }
    assert disputes == {pair for pair in pooled if len(pair[1]) == 4} and next_step() == "judging"
    for photo_id, tag in disputes:
        script.send(
            "post", "adjudications/", {"photo_id": photo_id, "tag": tag, "grade": "very_good"}, 204
        )
    assert (script.all("disputes/"), next_step()) == ([], "report")

    qrels = pytrec_eval.parse_qrel(io.StringIO(script.download("exports/qrels/").text))
    assert sum(sum(labels.values()) for labels in qrels.values()) == sum(
        len(t) == 4 or len(t) > 5 for _, t in pooled
    )
    graded = script.download("exports/qrels/", graded=True).text
    assert graded.count(" 2\n") == len(disputes)
    report = script.get("report/")
    assert (report["photos"], report["provisional"]) == (48, False)
    with zipfile.ZipFile(io.BytesIO(script.download("exports/runs/").content)) as runs:
        for system, scores in report["systems"].items():
            run = pytrec_eval.parse_run(runs.read(f"{system}.run").decode().splitlines())
            by_photo = (
                pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", "P_5"}).evaluate(run).values()
            )
            for ours, theirs in (("MRR", "recip_rank"), ("P@5", "P_5")):
                assert scores[ours] == pytest.approx(sum(row[theirs] for row in by_photo) / 48)

    assert "Nothing was deleted" in script.send("delete", "?name=car", status=400)["detail"]
    script.send("delete", "?name=cars", status=204)
    assert not Study.objects.exists()


def test_settings_change_only_what_is_sent_and_refuse_with_the_reason(script, assessor):
    before = script.get("")
    change = {
        "state": "paused",
        "shown_fields": ["title"],
        "instructions": "Look twice.",
        "economy": True,
    }
    assert script.send("patch", "", change) == before | change == script.get("")
    assert script.client.generic(
        "PATCH", script.base, CONTENT_TYPE="application/x-www-form-urlencoded"
    ).json()["economy"]
    script.send("patch", "", {"state": "open"})
    judge_all(assessor)
    for body, reason in [
        ({"depth": 5}, "The pool depth cannot go below 10"),
        ({"dept": 20, "overlap": 2}, 'Unknown: "dept". Known here: state, depth, '),
        ({"slug": "other"}, 'Unknown: "slug"'),
        ({"overlap": 0}, "overlap: Ensure this value is greater than or equal to 1."),
        (
            {"shown_fields": ["title", "gold_tags"]},
            'shown_fields[1]: "gold_tags" is not a valid choice.',
        ),
    ]:
        assert script.send("patch", "", body, 400)["detail"].startswith(reason)
    assert script.get("") == before | change | {"state": "open"}


def test_an_import_is_reviewed_then_confirmed_or_discarded(script):
    def table():
        return upload("more.csv", "photo_id,image,tags\nnew/1,gone.jpg,new york|sea\n")

    failed = script.job("photos/", "failed", files=table())
    assert "Go on without 1 image" in failed["error"]
    dropped = script.job("photos/", "review", files=table(), review=True)
    assert script.send("post", dropped["url"] + "discard/")["state"] == "discarded"
    script.send("post", dropped["url"] + "confirm/", {"confirmed": ["skip_broken"]}, 400)

    job = script.job("photos/", "review", files=table(), review=True, tag_separator="|")
    assert (
        list(job["summary"]["confirmations"]) == ["skip_broken"]
        and "gone.jpg" in job["summary"]["problems"][0]
    )
    assert "not confirmed" in script.send("post", job["url"] + "confirm/", status=400)["detail"]
    assert script.all("photos/", photo_id="new/1") == []
    script.finish(script.send("post", job["url"] + "confirm/", {"confirmed": ["skip_broken"]}, 202))
    [photo] = script.all("photos/", photo_id="new/1")
    assert (photo["tags"], photo["image"]) == (["new york", "sea"], None)

    assert (
        'no photo "p22"'
        in script.send("post", "photos/remove/", {"photo_ids": ["p1", "p22"]}, 404)["detail"]
    )
    assert script.send("post", "photos/remove/", {"photo_ids": ["new/1", "p2"]})["data"] == {
        "removed": 2
    }
    assert [photo["photo_id"] for photo in script.all("photos/")] == ["p1", "p3"]


def test_images_come_with_the_token_and_broken_ones_are_listed(script, assessor):
    [photo] = script.all("photos/", topic="city")
    assert Image.open(io.BytesIO(script.download(photo["image"]).getvalue())).size == (64, 48)
    assignment = claim_photo(member=assessor)
    release_photo(assignment=assignment, broken=True)
    assert script.all("broken-images/") == [
        {"photo_id": assignment.photo.key, "assessor": "assessor-1"}
    ]
    script.send("post", "broken-images/dismiss/", {"photo_ids": [assignment.photo.key]}, 204)
    assert script.all("broken-images/") == []


def test_runs_are_added_replaced_and_removed_under_any_name(script):
    name = "a/b?c #ü"

    def lines(text):
        return {
            "files": upload("lines.txt", text),
            "ids": upload("ids.txt", "p2\np1\n"),
            "system": name,
        }

    script.job("runs/", **lines("kite sky\nsand\n"))
    assert (
        "Replace the present run" in script.job("runs/", "failed", **lines("kite\nreef\n"))["error"]
    )
    script.job("runs/", **lines("kite\nreef\n"), replace=True)
    assert script.get("")["pool_outdated"]
    assert script.finish(script.send("post", "pool/", status=202))["summary"]["data"]["added"] == 2
    rows = csv.DictReader(
        io.StringIO(script.download("exports/pool/", system=name).text.lstrip("\ufeff"))
    )
    assert [(row["photo_id"], row["tag"]) for row in rows] == [("p1", "reef"), ("p2", "kite")]
    script.send("post", "runs/remove/", {"system": name}, 204)
    assert [run["system"] for run in script.all("runs/")] == ["alpha", "beta"]


def test_people_are_invited_changed_and_removed(script):
    body = {"names": ["Assessor A"], "topics": ["coast"], "days": 7}
    [invited] = script.send("post", "members/", body, 201)["results"]
    url = f"members/{invited['member']['id']}/"
    assert invited["member"] == script.get(url) and invited["member"]["link_expires_at"]
    assert [
        (row["topic"], row["photos"], row["needs_assessors"]) for row in script.all("topics/")
    ] == [
        ("city", 1, True),
        ("coast", 2, False),
    ]
    assert (
        "nobody was invited"
        in script.send("post", "members/", {"names": ["B", "Assessor A"]}, 400)["detail"]
    )
    assert script.all("members/", name="B") == []

    again = script.send("post", url + "link/", status=201)
    assert [Client().get(row["link"]).status_code for row in (invited, again)] == [404, 200]
    assert (again["member"]["topics"], again["member"]["link_expires_at"]) == (["coast"], None)
    changed = script.send("patch", url, {"role": "researcher", "topics": [], "excluded": True})
    assert changed == again["member"] | {
        "role": "researcher",
        "topics": [],
        "excluded": True,
        "unblinded": True,
    }
    script.send("delete", url + "link/", status=204)
    assert Client().get(again["link"]).status_code == 404
    script.send("delete", url, status=204)
    assert script.get(url)["removed"]
    [me] = script.all("members/", name="admin-1")
    assert "only admin" in script.send("delete", f"members/{me['id']}/", status=400)["detail"]


def test_imported_grades_disputes_and_their_history(script, assessor):
    assignment = claim_photo(member=assessor)
    photo = assignment.photo.key
    for value in ("very_good", None, "good"):
        grade(assignment, {"new york": value, "sea": "good"})
    text = f"photo_id,tag,grade\n{photo},new york,not_good\n{photo},sea,not_good\n"
    two = script.client.post(
        script.url("judgments/"), {"files": [upload("a.csv", text), upload("b.csv", text)]}
    )
    assert two.json() == {"detail": "files: Import one file of judgments at a time."}
    script.job("judgments/", files=upload("grades.csv", text), assessor="Assessor B")

    def disputes(**query):
        return {tag["tag"]: tag for row in script.all("disputes/", **query) for tag in row["tags"]}

    votes = [
        {"assessor": "assessor-1", "grade": "good"},
        {"assessor": "Assessor B", "grade": "not_good"},
    ]
    assert disputes()["new york"] == {"tag": "new york", "votes": votes, "adjudication": None}
    ruling = {"photo_id": photo, "tag": "new york", "grade": "good"}
    script.send("post", "adjudications/", ruling, 204)
    assert list(disputes()) == ["sea"] and list(disputes(settled=True)) == ["new york"]
    assert disputes(settled=True)["new york"]["adjudication"] == {
        "assessor": "admin-1",
        "grade": "good",
    }
    script.send("post", "adjudications/", ruling | {"grade": None}, 204)
    assert list(disputes()) == ["new york", "sea"]
    script.send("post", "adjudications/", ruling | {"tag": "york"}, 400)

    history = script.all("history/", photo_id=photo, tag="new york")
    assert [
        (row["assessor"], row["grade"], row["imported"], row["adjudication"]) for row in history
    ] == [
        ("assessor-1", "very_good", False, False),
        ("assessor-1", None, False, False),
        ("assessor-1", "good", False, False),
        ("Assessor B", "not_good", True, False),
        ("admin-1", "good", False, True),
        ("admin-1", None, False, True),
    ]
    assert {row["milliseconds"] for row in script.all("judgments/", assessor="assessor-1")} == {
        1500
    }


def test_sample_tune_and_recommend_take_their_options(make_study):
    script = Script(Account.objects.create_superuser("admin-1"), make_study(photos=0).slug)
    rows = "".join(f"p{n},o{n},t{n % 2} u{n % 3} v{n % 5} w{n % 7}\n" for n in range(60))

    def table():
        return upload("corpus.csv", "photo_id,owner,tags\n" + rows)

    script.job("sample/", files=table(), size=12, train=5, hold_out=0.25, seed=3)
    photos = script.all("photos/")
    assert (len(photos), len(script.all("photos/", split="train"))) == (12, 5)
    assert {(len(photo["tags"]), len(photo["gold_tags"])) for photo in photos} == {(3, 1)}

    options = {
        "strategies": ["sum+"],
        "m": [3, 4],
        "ks": [1.5],
        "kd": [2],
        "kr": [1],
        "all_settings": True,
    }
    tuned = script.job("tune/", files=table(), store=True, **options)["summary"]["data"]
    assert {(3, 1.5), (4, 1.5)} <= {
        (t["parameters"]["m"], t["parameters"]["ks"]) for t in tuned["settings"]
    }
    script.finish(
        script.send("post", "recommend/", {"strategies": ["vote"], "m": 2, "prefix": "my-"}, 202)
    )
    runs = {run["system"]: run["provenance"]["parameters"] for run in script.all("runs/")}
    assert runs == {"my-vote": {"m": 2}, "tuned-sum+": tuned["best"]["sum+"]["parameters"]}


def test_reports_and_exports_are_the_pages_and_the_command_s(busy):
    admin = busy[0]["admin"]
    script, browser = Script(admin), signed_in(admin)
    scope = {"split": "test", "system": ["beta", "alpha"], "unjudged": "not-good"}
    options = scope | {
        "baseline": "beta",
        "test": "randomization",
        "draws": 50,
        "seed": 4,
        "measure": "P@2",
    }
    pairs = [
        (f"report/download/{f}", "report/", {"format": f})
        for f in ("json", "latex", "table", "methods")
    ]
    pairs += [("report/download/csv", "report/", {"format": "csv"})]
    pairs += [
        ("report/figures/curves.pdf", "report/figure/", {"figure": "curves", "format": "pdf"})
    ]
    for page, path, choice in pairs:
        assert (
            script.download(path, **options, **choice).content
            == browser.get(f"/studies/shore/{page}", options).content
        )
    for kind in ("qrels", "runs", "judgments", "pool", "publication"):
        theirs = browser.get(f"/studies/shore/export/{kind}", scope)
        assert script.download(f"exports/{kind}/", **scope).content == theirs.content
    assert script.get("report/") == json.loads(command("report", "shore", "--format", "json")[0])
    assert (
        script.download("report/", format="csv", table="comparisons")
        .text.lstrip("\ufeff")
        .startswith("a,b,")
    )
    assert script.download("report/", format="html")["Content-Disposition"].startswith("attachment")

    first = script.all("report/photos/", system=["alpha", "beta"], measure="P@5")[0]
    assert (first["photo_id"], first["scores"]) == ("p1", {"alpha": 0.4, "beta": 0.6})
    assert first["rankings"]["alpha"][1:] == [
        {"tag": "sun", "state": "good", "own": True},
        {"tag": "car", "state": "not_good", "own": False},
    ]


def test_a_download_carries_its_warnings_in_a_header_that_proxies_pass(script, assessor, study):
    assert "no qrels" in script.get("exports/qrels/", 400)["detail"]
    grade(claim_photo(member=assessor), "good")
    assert "Provisional: judging is not complete." in json.loads(
        script.download("exports/qrels/")["Tagpool-Warnings"]
    )
    names = [f"{n}{'é' * 90}" for n in range(12)]
    add_runs(study, {name: {"p1": ["sea"]} for name in names})
    response = script.download("report/", system=names)
    shown, warnings = json.loads(response["Tagpool-Warnings"]), response.json()["warnings"]
    assert len(response["Tagpool-Warnings"]) <= 2500 < len(json.dumps(warnings))
    assert shown == [
        *warnings[: len(shown) - 1],
        f"And {len(warnings) - len(shown) + 1} more, which the study’s pages show.",
    ]


def test_a_post_without_the_final_slash_stays_a_post(script):
    response = script.client.post(
        script.url("members"), {"names": ["B"]}, "application/json", follow=True
    )
    assert (response.redirect_chain, response.status_code) == ([(script.url("members/"), 308)], 201)
