import io
import json
import os
import re
import subprocess
import sys
import zipfile
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from judging.models import Photo
from scoring.errors import InputError
from tests.cast import add_runs, command, join, judge_all, signed_in


@pytest.fixture
def judged(study, assessor):
    """Sea is good on p1 alone, and sun everywhere: alpha has MRR 2/3 and beta 1.

    The test split is p2 and p3.
    """
    judge_all(
        assessor,
        lambda id, tag: "good" if tag == "sun" or (id, tag) == ("p1", "sea") else "not_good",
    )
    Photo.objects.filter(key="p1").update(split="train")
    Photo.objects.exclude(key="p1").update(split="test")
    return study


def links(response, part):
    return [unescape(href) for href in re.findall(r'href="([^"]+)"', response.text) if part in href]


def file_name(response):
    return re.fullmatch('attachment; filename="(.*)"', response["Content-Disposition"])[1]


def test_the_command_prints_scores_and_sends_warnings_apart(judged):
    out, err = command("report", "shore", "--format", "json")
    found = json.loads(out)
    assert (found["photos"], found["depth"], found["provisional"]) == (3, 10, False)
    assert found["systems"]["alpha"] == pytest.approx(
        {"MRR": 2 / 3, "S@1": 1 / 3, "S@5": 1, "P@5": 4 / 15}
    )
    assert (found["grades"]["good"], found["grades"]["not_good"]) == (4, 11)
    assert err.splitlines() == [f"Warning: {warning}" for warning in found["warnings"]]
    assert re.search(r"alpha +0.6667 +0.3333 +1.0000 +0.2667", command("report", "shore")[0])


def test_a_study_judged_economically_reports_what_the_full_pool_does(make_study):
    runs = {"early": list("abcdefghij"), "late": list("klmnopqrst")}
    reports = {}
    for slug, economy in (("full", False), ("cheap", True)):
        study = make_study(slug, runs=runs, economy=economy)
        judge_all(join(study, "assessor-1"), lambda id, tag: "good" if tag in "bhr" else "not_good")
        reports[slug] = json.loads(command("report", slug, "--format", "json")[0])
    assert reports["cheap"]["systems"] == reports["full"]["systems"]
    assert (reports["cheap"]["provisional"], reports["cheap"]["grades"]["unjudged"]) == (False, 15)
    assert command("export", "cheap", "pool", "-o", "-")[0].count("unjudged,0,false") == 15


@pytest.mark.slow
def test_a_reader_that_has_had_enough_gets_no_traceback(tmp_path):
    environment = {
        **os.environ,
        "TAGPOOL_DATA_DIR": str(tmp_path),
        "TAGPOOL_DATABASE_URL": "",
        "PYTHONUNBUFFERED": "1",
    }
    arguments = [
        sys.executable,
        "-c",
        "from judging.cli import main; main()",
        "create_study",
        "shore",
    ]
    with subprocess.Popen(
        arguments, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_commands_flags(judged, tmp_path):
    flags = [
        "--split",
        "test",
        "--system",
        "beta",
        "--system",
        "alpha",
        "-m",
        "p@2",
        "--baseline",
        "alpha",
    ]
    flags += ["--test", "randomization", "--seed", "4", "--figures", tmp_path / "figures"]
    command("report", "shore", *flags, "--format", "json", "-o", tmp_path / "report.json")
    found = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert list(found["systems"].items()) == [("beta", {"P@2": 0.5}), ("alpha", {"P@2": 0.5})]
    assert (found["photos"], found["options"]["seed"], found["comparisons"][0]["b"]) == (
        2,
        4,
        "alpha",
    )
    assert {path.name for path in (tmp_path / "figures").iterdir()} == {
        f"{name}.{kind}" for name in ("scores", "curves", "classes") for kind in ("svg", "pdf")
    }
    with pytest.raises(InputError, match="Add --format csv"):
        command("report", "shore", "--table", "curves")


def test_the_page_opens_on_the_test_split_and_its_downloads_equal_the_commands(judged, researcher):
    client = signed_in(researcher)
    page = client.get(reverse("report", args=["shore"]))
    assert "Split: test" in page.text and " 2 photos" in page.text
    assert " 3 photos" in client.get(reverse("report", args=["shore"]), {"split": ""}).text

    page = client.get(reverse("report_part", args=["shore", "methods"]))
    downloads = set(links(page, "/download/"))
    assert len(downloads) == 11
    for address in downloads:
        format, table = (
            re.search(r"download/(\w+)", address)[1],
            re.findall(r"table=(\w+)", address),
        )
        flags = [
            "--full",
            "--split",
            "test",
            "--format",
            format,
            *(f"--table={name}" for name in table),
            *(["--per-photo"] if "per_photo" in address else []),
        ]
        response = client.get(address)
        assert response.text == command("report", "shore", *flags)[0]
        assert "-test-split." in file_name(response) and file_name(response) in page.text
    pages = [client.get(f"/studies/shore/report/{part}/") for part in ("differences", "breakdowns")]
    figures = [client.get(address) for page in pages for address in links(page, "/figures/")]
    assert [(r["Content-Type"], r.content[:4]) for r in figures] == [
        ("image/svg+xml", b"<?xm"),
        ("application/pdf", b"%PDF"),
    ] * 3


@pytest.mark.parametrize(
    "query",
    [
        "split=dev",
        "system=z",
        "draws=x",
        "measure=ERR",
        "system=alpha&baseline=beta",
        "detect=nan",
        "split=%00",
    ],
)
def test_a_wrong_choice_is_explained_and_gives_no_file(judged, researcher, query):
    client = signed_in(researcher)
    page = client.get(f"{reverse('report', args=['shore'])}?{query}")
    assert re.search("errorlist|notice error", page.text)
    assert "Which system is best" not in page.text
    assert (
        client.get(f"{reverse('report_file', args=['shore', 'json'])}?{query}").status_code == 400
    )


@pytest.mark.parametrize("page", ["report", "report_photos", "exports"])
@pytest.mark.parametrize(
    ("stage", "empty"),
    [({"photos": 0}, True), ({"runs": None}, None), ({"pooled": False}, False), ({}, False)],
)
def test_every_page_works_at_every_stage_of_a_study(make_study, page, stage, empty):
    response = signed_in(join(make_study(**stage), "admin-1", "admin")).get(
        reverse(page, args=["shore"])
    )
    assert response.status_code == 200
    assert ('class="empty"' in response.text) == (page != "exports" if empty is None else empty)
    assert "notice error" not in response.text


def test_the_photo_browser_sorts_by_difference_and_escapes_tags(judged, researcher):
    def browse(**query):
        return (
            signed_in(researcher)
            .get(reverse("report_photos", args=["shore"]), {"split": "", **query})
            .text
        )

    assert re.findall(r"<bdi>(p\d)", browse(a="beta", b="alpha")) == ["p2", "p3", "p1"]
    assert re.findall(r"<bdi>(p\d)", browse(a="alpha", b="beta")) == ["p1", "p2", "p3"]
    assert 'title="not good">✗</span> <bdi>new york</bdi>' in browse()
    add_runs(judged, {"<i>": ["<b>"]})
    Photo.objects.update(tags=["<b>"], title="<b>")
    page = browse(system="<i>")
    assert "<b>" not in page and "<i>" not in page and "<bdi>&lt;b&gt;</bdi>" in page


@pytest.mark.parametrize("page", ["report", "report_photos", "exports"])
def test_the_number_of_queries_does_not_grow_with_the_study(make_study, page):
    counts = []
    for slug, photos in (("small", 1), ("large", 100)):
        client = signed_in(join(make_study(slug, photos), "researcher-1", "researcher"))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse(page, args=[slug])).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def admin_action(client, action, *studies):
    chosen = {"action": action, "_selected_action": [study.pk for study in studies]}
    return client.post(reverse("admin:judging_study_changelist"), chosen)


@pytest.mark.parametrize(
    "kind", ["qrels", "graded_qrels", "runs", "judgments", "pool", "publication"]
)
def test_page_admin_action_and_command_give_the_same_bytes(judged, admin, tmp_path, kind):
    client, graded, path = signed_in(admin), kind.startswith("graded"), tmp_path / "new" / "out"
    name = kind.removeprefix("graded_")
    command("export", "shore", name, "-o", path, "--split", "test", *["--graded"] * graded)

    [address] = [
        a
        for a in links(client.get(reverse("exports", args=["shore"])), f"export/{name}")
        if ("graded" in a) == graded
    ]
    content = client.get(address).content

    assert admin_action(client, f"export_{kind}", judged).content == content
    if kind == "runs":
        archive = zipfile.ZipFile(io.BytesIO(content))
        assert archive.namelist() == ["alpha.run", "beta.run"]
        assert {file.name: file.read_bytes() for file in path.iterdir()} == {
            n: archive.read(n) for n in archive.namelist()
        }
    else:
        assert path.read_bytes() == content


def test_exports_follow_the_split_and_the_systems(judged):
    assert command("export", "shore", "qrels", "-o", "-", "--split", "train")[0] == (
        "p1 0 car 0\np1 0 dog 0\np1 0 new%20york 0\np1 0 sea 1\np1 0 sun 1\n"
    )
    rows = command(
        "export", "shore", "judgments", "-o", "-", "--split", "train", "--system", "alpha"
    )[0].splitlines()
    assert [row.split(",")[:4] for row in rows[1:]] == [
        ["p1", tag, grade, "assessor-1"]
        for tag, grade in [("car", "not_good"), ("sea", "good"), ("sun", "good")]
    ]


def test_the_page_and_the_command_say_what_an_export_left_out(judged, researcher, tmp_path):
    Photo.objects.get(key="p2").judgment_set.all().delete()
    page = unescape(signed_in(researcher).get(reverse("exports", args=["shore"])).text)
    assert 'Left out 1 of 2 photos, not yet fully judged: "p2".' in page
    words = 'Left out 1 of 3 photos, not yet judged at all: "p2".'
    assert words in command("export", "shore", "qrels", "-o", tmp_path / "qrels")[1]


def test_a_path_that_cannot_be_written_changes_nothing(judged, tmp_path):
    folder = tmp_path / "runs"
    (folder / "beta.run").mkdir(parents=True)
    (folder / "alpha.run").write_text("earlier")
    for kind, path in [
        ("runs", folder),
        ("runs", folder / "alpha.run"),
        ("qrels", folder),
        ("pool", folder / ("x" * 300)),
    ]:
        with pytest.raises(InputError, match="Give"):
            command("export", "shore", kind, "-o", path)
    assert sorted(file.name for file in folder.iterdir()) == ["alpha.run", "beta.run"]
    assert (folder / "alpha.run").read_text() == "earlier"


def test_only_admins_publish_and_only_their_own_studies(judged, researcher, assessor, outsider):
    address = reverse("export_file", args=["shore", "publication"])
    people = (researcher, assessor, outsider)
    assert [signed_in(member).get(address).status_code for member in people] == [403, 403, 404]
    assert [signed_in(member).get("/admin/", follow=True).status_code for member in people] == [
        403,
        403,
        200,
    ]
    assert "shore" not in signed_in(outsider).get("/admin/", follow=True).text
    assert "Content-Disposition" not in admin_action(signed_in(outsider), "export_qrels", judged)


def test_an_admin_action_on_several_studies(judged, admin, make_study):
    admin.account.is_superuser = True
    admin.account.save()
    client, other = signed_in(admin), make_study("other")
    archive = zipfile.ZipFile(
        io.BytesIO(admin_action(client, "export_pool", judged, other).content)
    )
    assert archive.namelist() == ["other-pool.csv", "shore-pool-test-split.csv"]
    refused = admin_action(client, "export_qrels", judged, other)
    assert "other: No pooled tag" in client.get(refused.url).text
    assert (
        client.post(refused.url, {"action": "export_pool", "_selected_action": "shore"}).status_code
        == 400
    )
