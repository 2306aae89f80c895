"""A publication imports as the study that it was made from."""

import json

import pytest

from judging.assessing.assignments import claim_photo
from judging.models import Study
from judging.quality.dashboard import current_pace
from judging.queue.progress import study_progress
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from judging.studies.deletion import delete_study
from judging.studies.editing import update_study
from judging.studies.options import SETTINGS
from scoring.cli import main as score
from scoring.core.records import PhotoRecord
from tests.cast import add_photos, add_runs, command, grade, join, picture, signed_in
from tests.judging.publication.published import (
    complicate,
    export,
    files_of,
    imported,
    make,
    photo_ids,
    report_of,
)

pytestmark = pytest.mark.django_db

SCORES = ("photos", "provisional", "systems", "intervals", "comparisons", "bounds", "agreement")


def outdated():
    study = make(judged=7)
    remove_run(run=study.runs.get(system="my run"))
    return update_study(study=study, depth=8)


STUDIES = {
    "finished": make,
    "unfinished": lambda: make(photos=40, judged=25),
    "disputes": lambda: make(overlap=2, shown_fields=["title"], instructions="Be strict.\n\n<b>"),
    "partial overlap": lambda: make(overlap=3, overlap_share=40, judged=8),
    "economy": lambda: make(economy=True, overlap=2, judged=13, assessors_choose_topics=False),
    "hashtag, own tags dropped": lambda: make(normalize="hashtag", own_tags="drop"),
    "flickr": lambda: make(normalize="flickr", state="open", images=False),
    "complicated": lambda: complicate(make(overlap=2)),
    "complicated economy": lambda: complicate(make(1, economy=True, normalize="hashtag"), 1),
    "pool out of date": outdated,
}


def stored(study):
    """What no export shows."""
    photo = ["key", "title", "description", "owner", "tags", "shown_tags", "gold_tags", "page_url"]
    pool = ["tags", "rankings", "retired", "position", "overlap", "asked", "votes_missing", "stale"]
    return {
        "settings": [getattr(study, name) for name in (*SETTINGS, "pool_outdated", "simulated")],
        "photos": list(study.photos.order_by("pk").values(*photo, "licence", "image_url")),
        "pools": list(study.pools.order_by("pk").values(*pool)),
        "runs": [
            (run.system, run.digest, run.photo_count, run.pooled, run.provenance)
            for run in study.runs.order_by("pk")
        ],
        "rankings": [
            dict(run.rankings.values_list("photo__key", "tags"))
            for run in study.runs.order_by("pk")
        ],
    }


def exports(folder):
    command("export", "shore", "runs", "-o", folder)
    kinds = [["qrels"], ["qrels", "--graded"], ["qrels", "--unjudged", "not-good"], ["pool"]]
    texts = [command("export", "shore", *kind, "-o", "-")[0] for kind in kinds]
    return texts, {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", STUDIES)
def test_the_same_study_with_the_same_report(kind, tmp_path):
    study = Study.objects.get(pk=STUDIES[kind]().pk)
    before, report = (stored(study), exports(tmp_path / "before")), report_of("shore")
    files = files_of(export(tmp_path / "first.zip"))
    assert "SECRET" not in "".join(files.values())
    delete_study(study=study, typed_name="shore")

    command("import_study", tmp_path / "first.zip")

    copy = Study.objects.get()
    assert (stored(copy), exports(tmp_path / "after")) == before
    again = report_of("shore")
    assert again == json.loads(files["report.json"])
    for key in set(report) - {"warnings", "agreement", "sources"}:
        assert again[key] == report[key], key
    assert files_of(export(tmp_path / "second.zip")) == files
    assert current_pace(copy, 100) is None


def test_the_zip_says_what_is_simulated_or_provisional(tmp_path):
    study = make()
    plain = files_of(export(tmp_path / "plain.zip"))
    assert "SIMULATED" not in plain["README.txt"] and "PROVISIONAL" not in plain["README.txt"]
    assert command("import_study", tmp_path / "plain.zip", "--name", "plain")[1] == ""

    Study.objects.filter(pk=study.pk).update(simulated=True)
    update_study(study=complicate(study), overlap=2)
    files = files_of(export(tmp_path / "zip.zip"))
    head = json.loads(files["study.json"])
    assert [head[key] for key in ("provisional", "simulated_photos", "simulated_grades")] == [
        True,
        True,
        2,
    ]
    assert "SIMULATED, not given by people: 2 grades." in files["README.txt"]
    assert "PROVISIONAL" in files["README.txt"]
    _, warnings = command("import_study", tmp_path / "zip.zip", "--name", "copy")
    assert all(word in warnings for word in ("photos are simulated", "2 grades", "Provisional"))
    assert Study.objects.get(slug="copy").simulated


def test_the_zip_holds_no_name_time_link_secret_or_path(tmp_path):
    study = make(overlap=2, state="open")
    join(study, "Reviewer Quux")
    text = "Ask Quux (quux@lab.example) or SECRET Z. See https://lab.example/join/abc123."
    update_study(study=study, instructions=text, state="closed")
    first, second, third, fourth = photo_ids(4)
    add_photos(
        study,
        PhotoRecord(first, image_url="https://bucket.example/a.jpg?X-Amz-Signature=abc123"),
        PhotoRecord(second, image_url="https://me:abc123@lab.example/a.jpg"),
        PhotoRecord(third, page_url="https://lab.example/a?access_token=abc123"),
        PhotoRecord(fourth, image_path=picture(tmp_path / "abc123.png")),
        replace_images=True,
    )

    _, warnings = command("export", "shore", "publication", "-o", tmp_path / "zip.zip")

    files = files_of(tmp_path / "zip.zip")
    everything = "".join(files.values())
    handles = [*study.photos.values_list("handle"), *study.members.values_list("handle")]
    local = study.photos.get(key=fourth).image
    today = study.created_at.date().isoformat()
    for private in ("SECRET", "Quux", "lab.example", "abc123", local, today, *sum(handles, ())):
        assert private not in everything
    assert "4 names, links or addresses" in warnings and "address of 3 photos" in warnings
    copy = imported(tmp_path / "zip.zip")
    assert (copy.instructions, copy.state) == ("Ask […] ([…]) or […]. See […].", "open")
    assert copy.photos.exclude(image_url="").count() == 9
    assert not any(member.has_access for member in copy.members.all())
    # The first to judge, though the last by name.
    grades = [
        list(each.members.get(name=name).judgment_set.order_by("photo", "tag").values_list("grade"))
        for each, name in ((study, "SECRET Z"), (copy, "assessor-1"))
    ]
    assert grades[0] == grades[1]


@pytest.mark.parametrize("judged", [None, 7])
def test_the_zips_qrels_and_runs_score_as_the_report(tmp_path, capsys, judged):
    complicate(make(overlap=2)) if judged else make(overlap=2)
    for name, text in files_of(export(tmp_path / "zip.zip")).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    assert "'=title,owner1,CC BY 2.0" in (tmp_path / "credits.csv").read_text("utf-8")
    runs = list(map(str, (tmp_path / "runs").iterdir()))
    golds = {"qrels.txt": [], "qrels-graded.txt": [], "splits/test.qrels": ["--split", "test"]}
    for gold, flags in golds.items():
        assert score([str(tmp_path / gold), *runs, "--format", "json"]) == 0
        scored, report = json.loads(capsys.readouterr().out), report_of("shore", *flags)
        assert scored["photos"] == report["photos"]
        assert scored["systems"].keys() == report["systems"].keys()
        for system, expected in report["systems"].items():
            found = {name: scored["systems"][system][name] for name in expected}
            assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("flags", "again", "note"),
    [
        (["--split", "test"], [], 'only the split "test"'),
        (["--topic", "city, old"], [], 'only the topic "city, old"'),
        (["--system", "=1+1"], [], "1 system"),
        (["--unjudged", "not-good"], ["--unjudged", "not-good"], "as not good"),
        (
            ["--system", "=1+1", "--system", "late", "--unjudged", "not-good"],
            ["--system", "=1+1", "--system", "late", "--unjudged", "not-good"],
            '"late", which is not pooled',
        ),
    ],
)
def test_a_part_imports_as_a_smaller_study_with_the_same_scores(tmp_path, flags, again, note):
    complicate(make(overlap=2, economy=True))
    files = files_of(export(tmp_path / "zip.zip", "shore", *flags))

    printed, _ = command("import_study", tmp_path / "zip.zip", "--name", "copy")

    assert note in printed
    published, report = json.loads(files["report.json"]), report_of("copy", *again)
    assert [report[key] for key in SCORES] == [published[key] for key in SCORES]
    unjudged = again or ["--unjudged", "skip"]
    if "--system" not in flags:
        assert command("export", "copy", "qrels", "-o", "-", *unjudged)[0] == files["qrels.txt"]


def test_a_zip_of_some_systems_tells_nothing_of_the_others_rankings(tmp_path):
    make()
    files = files_of(export(tmp_path / "zip.zip", "shore", "--system", "=1+1"))
    assert "my run" not in "".join(files.values())
    pools = map(json.loads, files["pools.jsonl"].strip().split("\n"))
    assert max(len(pool["rankings"]) for pool in pools) == 1
    copy = imported(tmp_path / "zip.zip")

    # The grades of the others' tags are there, for a system that proposes them later.
    add_runs(copy, {"theirs": stored(Study.objects.get(slug="shore"))["rankings"][0]})
    assert build_pool(study=copy).data["to_judge"] == 0
    assert report_of("copy")["systems"]["theirs"] == report_of("shore")["systems"]["my run"]


@pytest.mark.parametrize(
    "rules",
    [{}, {"overlap": 2, "overlap_share": 50, "normalize": "hashtag", "own_tags": "drop"}],
)
def test_a_colleague_adds_a_system_and_judges_just_its_new_tags(tmp_path, rules):
    original = make(images=False, **rules)
    copy, ids = imported(export(tmp_path / "zip.zip")), photo_ids(12)
    admin = join(copy, "colleague", "admin")

    def next_step():
        return signed_in(admin).get("/studies/copy/").context["next_step"]

    assert next_step().action == ("Settle the disputes" if rules else "Read the report")
    old = dict(original.pools.values_list("photo__key", "tags"))
    run = {key: [*old[key][:2], "kite"] for key in sorted(old)[:8]}
    add_runs(copy, {"new": run})
    assert next_step().action == "Pool the runs"
    build_pool(study=copy)
    assert "on 8 photos without an image" in next_step().advice
    image = picture(tmp_path / "picture.png")
    add_photos(copy, *(PhotoRecord(key, image_path=image) for key in ids))
    assert next_step().action == "Invite assessors"

    asked = []
    for number in range(copy.overlap):
        member = join(copy, f"judge-{number}")
        while assignment := claim_photo(member=member):
            asked += [(assignment.photo.key, tag) for tag in assignment.tags]
            grade(assignment, "good")

    overlap = dict(original.pools.values_list("photo__key", "overlap"))
    expected = [(key, "kite") for key in run for _ in range(overlap[key])]
    assert sorted(asked) == sorted(expected)
    assert study_progress(copy).grades_left == 0
    report, before = report_of("copy"), report_of("shore")
    assert not report["provisional"]
    assert report["systems"].pop("new")["S@5"] == 8 / 12
    assert report["systems"] == before["systems"]
