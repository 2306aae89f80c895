"""One choice of photos and systems, from the report to the photo browser to the exports."""

import csv
import io
import json
import re
from html import unescape

import pytest
from django.urls import reverse

from judging.models import Photo
from scoring.errors import InputError
from scoring.report.formats.parts import PARTS
from tests.cast import add_runs, command, join, judge_all, signed_in
from tests.judging.results.test_reports import file_name, links

PAGES = [f"/studies/shore/report/{part}/" for part in [*PARTS, "photos"]]
API = "/api/v1/studies/shore/"


@pytest.fixture
def study(make_study):
    """Odd photos are of the coast, and sea is good on them. p1 is for training, and p6 unjudged."""
    study = make_study(photos=6)
    judge_all(
        join(study, "assessor-1"),
        lambda id, tag: (
            "good" if tag == "sun" or (tag == "sea" and id in "p1 p3 p5") else "not_good"
        ),
    )
    Photo.objects.update(split="test")
    Photo.objects.filter(key="p1").update(split="train")
    Photo.objects.get(key="p6").judgment_set.all().delete()
    return study


@pytest.fixture
def client(admin):
    return signed_in(admin)


def follow(client, page, text):
    return client.get(unescape(re.search(rf'href="([^"]+)"[^>]*>{text}</a>', page.text)[1]))


def photos_in(response):
    return sorted(set(re.findall(r"^p\d|(?<=<bdi>)p\d", response.getvalue().decode(), re.M)))


def test_the_report_the_export_tab_and_the_admin_start_with_the_same_photos(client, study):
    report = follow(client, client.get(PAGES[-2]), "Photos as CSV")
    assert set(re.findall(r"p\d", report.text)) == {"p2", "p3", "p4", "p5"}
    tab = client.get(reverse("exports", args=["shore"]))
    action = {"action": "export_qrels", "_selected_action": [study.pk]}
    admin = reverse("admin:judging_study_changelist")
    for qrels in (follow(client, tab, "Download qrels"), client.post(admin, action)):
        assert photos_in(qrels) == ["p2", "p3", "p4", "p5"]
        assert file_name(qrels) == "shore-qrels-test-split-fully-judged.txt"
        assert file_name(qrels) in tab.text
    assert photos_in(follow(client, tab, "Download the pool")) == ["p2", "p3", "p4", "p5", "p6"]
    everything = client.post(admin, action | {"photos": "all", "unjudged": "not-good"})
    assert len(photos_in(everything)) == 6
    assert file_name(everything) == "shore-qrels-unjudged-as-not-good.txt"


def test_a_choice_is_carried_through_every_page_and_back(client):
    choice = "split=&topic=city&system=beta&unjudged=not-good&measure=MAP&measure=P@2,S@3"
    page = client.get(f"{reverse('report', args=['shore'])}?{choice}")
    for text in ("Grades", "Tags", "Photo by photo", "Export", "Report"):
        page = follow(client, page, text)
        shown = re.findall(r'<bdi class="badge">(.*?)<', page.text)
        assert shown == ["Topic: city", "1 of 2 systems", "Unjudged tags: not good"]
        if text == "Photo by photo":
            assert photos_in(page) == ["p2", "p4", "p6"]
        if text == "Export":
            runs = follow(client, page, "Download runs")
            assert file_name(runs) == "shore-runs-topic-city-1-system-unjudged-as-not-good.zip"
    assert re.findall(r'class="figure"><bdi>(.*?)<', page.text)[:3] == ["MAP", "P@2", "S@3"]


def test_the_export_tab_also_offers_what_is_judged_of_unfinished_photos(client):
    Photo.objects.get(key="p5").judgment_set.filter(tag="car").delete()
    tab = client.get(reverse("exports", args=["shore"]))
    assert photos_in(follow(client, tab, "Download qrels")) == ["p2", "p3", "p4"]
    assert photos_in(follow(client, tab, "Download labels so far")) == ["p2", "p3", "p4", "p5"]


def test_commands_and_api_take_a_topic_and_cover_all_splits_by_default(client):
    printed = command("report", "shore", "--topic", "coast", "--format", "json")[0]
    assert client.get(f"{API}report/?topic=coast").text == printed
    assert (json.loads(printed)["photos"], json.loads(printed)["systems"]["alpha"]["MRR"]) == (3, 1)
    qrels = client.get(f"{API}exports/qrels/?topic=coast")
    assert qrels.text == command("export", "shore", "qrels", "-o", "-", "--topic", "coast")[0]
    assert photos_in(qrels) == ["p1", "p3", "p5"]
    assert file_name(client.get(f"{API}exports/qrels/")) == "shore-qrels.txt"
    with pytest.raises(InputError, match="coast"):
        command("report", "shore", "--topic", "desert")


def test_a_file_name_holds_no_more_of_a_topic_than_its_letters(client):
    topic = '../"a b"\\;' + "x" * 80
    Photo.objects.update(topic=topic)
    name = file_name(client.get(f"{API}exports/pool/", {"topic": topic}))
    assert re.fullmatch(r"shore-pool-topic-a-bx{20,40}\.csv", name)


def test_each_photos_scores(client):
    flags = ["--per-photo", "--split", "test", "-m", "MRR", "--system", "alpha"]
    printed = command("report", "shore", *flags, "--format", "csv")[0]
    assert printed.split() == [
        "system,photo_id,MRR",
        *("alpha,p2,0.5", "alpha,p3,1.0", "alpha,p4,0.5", "alpha,p5,1.0"),
    ]
    rows = client.get(f"{API}report/?per_photo=true&measure=MRR").json()["per_photo"]
    assert (len(rows), rows[1]) == (10, {"system": "alpha", "photo_id": "p2", "MRR": 0.5})
    assert re.search(r"alpha +p2 +0.5000", command("report", "shore", *flags)[0])
    assert client.get(f"{API}report/?per_photo=true&format=html").status_code == 400


def test_the_table_by_tag_is_sorted_filtered_and_paged(client, study):
    def rows(page):
        return re.findall(r'"row"><a [^>]+><bdi>(.*?)<.*?<bdi>(.*?)<', page.text, re.S)

    address = reverse("report_tags", args=["shore"])
    page = client.get(address, {"of": "alpha"})
    [precision] = links(page, "sort=-precision")
    page = client.get(address + precision)
    assert rows(page) == [("sun", "alpha"), ("sea", "alpha"), ("car", "alpha")]
    assert rows(client.get(address + links(page, "sort=precision")[0]))[0] == ("car", "alpha")
    assert rows(client.get(address, {"contains": "YORK"})) == [("new york", "beta")]
    assert "No tag matches" in client.get(address, {"contains": "zebra"}).text

    text = follow(client, page, "Download all as CSV").text
    assert text == client.get(f"{API}report/?split=test&format=csv&table=tags").text
    found = {(r["tag"], r["system"]): r["precision"] for r in csv.DictReader(io.StringIO(text))}
    assert found["sea", "alpha"] == "0.5"

    add_runs(study, {"wide": {f"p{n}": [f"t{n}{k}" for k in range(10)] for n in range(1, 7)}})
    wide = {"system": "wide", "unjudged": "not-good", "split": "", "contains": "t"}
    assert [len(rows(client.get(address, wide | {"page": n}))) for n in (1, 2)] == [50, 10]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("topic=coast", ["p3", "p5"]),
        ("photo_id=P4", ["p4"]),
        ("state=unjudged", ["p6"]),
        ("tag=dog&topic=city&state=judged", ["p2", "p4"]),
        ("tag=dog&system=alpha", []),
    ],
)
def test_the_photo_browsers_filters(client, query, expected):
    page = client.get(f"{PAGES[-1]}?{query}")
    assert photos_in(page) == expected
    assert ("No photo matches" in page.text) == (not expected)
    listed = client.get(f"{API}report/photos/?split=test&{query}").json()["results"]
    assert [row["photo_id"] for row in listed] == expected


@pytest.mark.parametrize("stage", ["nothing judged", "partly judged"])
def test_no_page_speaks_of_flags(client, study, stage):
    add_runs(study, {"late": ["beach", "Sun"]})
    if stage == "nothing judged":
        for photo in Photo.objects.all():
            photo.judgment_set.all().delete()
    for address in [*PAGES, reverse("exports", args=["shore"])]:
        page = client.get(address)
        assert page.status_code == 200 and "notice error" not in page.text
        assert not re.findall(r".{40} --[a-z]+", page.text)


def test_unticking_a_system_that_the_photos_were_sorted_by_is_no_error(client):
    page = client.get(f"{PAGES[-1]}?a=beta&b=alpha&system=alpha")
    assert photos_in(page) == ["p2", "p3", "p4", "p5", "p6"]
