"""Zips that people have packed again, and zips that are damaged or hostile."""

import json
import random
import re
import zipfile
from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.utils import timezone

from judging.jobs.worker import tidy_up
from judging.models import Account, Study
from judging.people.access import studies_for
from judging.publication import importing, storing
from scoring.errors import InputError
from tests.cast import command
from tests.judging.publication.published import report_of, row_counts, zip_of


@pytest.fixture
def load(tmp_path):
    def load(content, *flags):
        path = tmp_path / "given.zip"
        path.write_bytes(content if isinstance(content, bytes) else zip_of(content))
        return command("import_study", path, *flags)

    return load


def refusal(load, content):
    before = row_counts()
    try:
        load(content)
    except InputError as error:
        assert row_counts() == before
        return str(error)
    return "It was imported."


REPACKED = {
    "by macOS": lambda files: {
        **{f"shore 2/{name}": text for name, text in files.items()},
        **{f"__MACOSX/shore 2/._{name}": b"\0\5\x16\7" for name in files},
        "shore 2/.DS_Store": b"\0",
    },
    "by Windows": lambda files: {f"a\\b\\{name}": text for name, text in files.items()},
    "through Git on Windows": lambda files: {
        name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()
    },
    "with images and notes": lambda files: files | {"images/1.jpg": b"\xff", "notes.txt": "Hello"},
}


@pytest.mark.parametrize("way", REPACKED)
def test_packed_again_it_reads_the_same(files, load, way):
    load(REPACKED[way](files))
    assert report_of("shore") == json.loads(files["report.json"])


def test_the_unpacked_folder_reads_the_same(files, tmp_path):
    (tmp_path / "zip.zip").write_bytes(zip_of(files))
    with zipfile.ZipFile(tmp_path / "zip.zip") as archive:
        archive.extractall(tmp_path / "folder")
    command("import_study", tmp_path / "folder")
    assert report_of("shore") == json.loads(files["report.json"])


def test_names(files, load):
    before = row_counts()
    printed, _ = load(files, "--dry-run", "--format", "json")
    assert (json.loads(printed)["photos"], row_counts()) == (9, before)
    load(files)
    assert re.search('already a study "shore".*--name', refusal(load, files))
    with pytest.raises(InputError, match="cannot be a study’s name"):
        load(files, "--name", "~draft")
    load(files, "--name", "second")
    assert report_of("second")["systems"] == report_of("shore")["systems"]


def in_head(path, value):
    def change(files):
        head = place = json.loads(files["study.json"])
        *outer, last = path
        for key in outer:
            place = place[key]
        place[last] = value
        return files | {"study.json": json.dumps(head)}

    return change


def in_lines(name, change):
    return lambda files: files | {name: "\n".join(change(files[name].strip().split("\n"))) + "\n"}


def in_first(name, **values):
    return in_lines(name, lambda lines: [json.dumps(json.loads(lines[0]) | values), *lines[1:]])


def replaced(name, old, new, count=1):
    def change(files):
        assert old in files[name]
        return files | {name: files[name].replace(old, new, count)}

    return change


def without(name):
    return lambda files: {key: text for key, text in files.items() if key != name}


def first_twice(lines):
    return [lines[0], *lines[:-1]]


FAULTS = [
    (lambda files: b"photo_id,tag\n", "not a Tagpool publication"),
    (lambda files: b"", "not a Tagpool publication"),
    (lambda files: {"alpha.run": files["qrels.txt"]}, "not a Tagpool publication"),
    (lambda files: zip_of(files)[:-200], "damaged or cut off"),
    (lambda files: files | {"../escape": "x"}, "points outside"),
    (lambda files: files | {"photos.jsonl": " " * 70_000_000}, "100 times its size"),
    (lambda files: {f"{d}/study.json": files["study.json"] for d in "ab"}, "several publications"),
    (in_head(["tagpool_publication"], 3), 'format "3".*Upgrade Tagpool'),
    (lambda files: {"study.json": '{"tagpool_publication": 7}'}, "Upgrade Tagpool"),
    (in_head(["tagpool_publication"], "2"), "should be a whole number"),
    (lambda files: files | {"study.json": "[" * 9999}, "nested"),
    *((without(name), f"{name} is missing") for name in ("study.json", "pools.jsonl", "pool.csv")),
    (in_head(["name"], "../../x"), "cannot be a study’s name"),
    (in_head(["counts", "photos"], 10**12), "photos should be from 1 to 1,000,000"),
    (in_head(["counts", "grades"], 5), "grades, not 5"),
    (in_head(["settings", "depth"], True), "depth should be a whole number"),
    (in_head(["settings", "depth"], 101), "depth cannot be 101"),
    (in_head(["settings", "economy"], "no"), "economy cannot be"),
    (in_head(["settings", "shown_fields"], ["gold_tags"]), "shown_fields cannot be"),
    (in_head(["settings", "instructions"], "a\0"), "broken character"),
    (in_head(["settings", "state"], "closed"), 'no setting "state"'),
    (in_head(["systems"], [{}] * 501), "501 systems"),
    (in_head(["systems", 1, "name"], "my run"), "comes twice"),
    (in_head(["systems", 0, "provenance"], {"strategy": "vote"}), "corpus should be text"),
    (in_head(["systems", 0, "provenance"], {"parameters": {"m": 10**400}}), "not a number"),
    (in_head(["systems", 3, "pooled"], True), '"late" is said to be pooled'),
    (
        in_first("photos.jsonl", image="file:///1.jpg"),
        "line 1: image .* not a web address",
    ),
    (in_first("photos.jsonl", page_url="javascript:alert(1)"), "not a web address"),
    (in_first("photos.jsonl", tags="sea sun"), "tags should be a list"),
    (in_first("photos.jsonl", gold_tags=["x" * 501]), "limit is 500"),
    (in_first("photos.jsonl", title="\ud800"), "broken character"),
    (in_lines("photos.jsonl", first_twice), "line 2: the photo .* comes twice"),
    (in_lines("rankings.jsonl", lambda lines: lines[:-1]), "ends after"),
    (in_lines("rankings.jsonl", lambda lines: [*lines, lines[0]]), "should end after"),
    (in_lines("rankings.jsonl", first_twice), "twice"),
    (in_first("rankings.jsonl", system="nobody"), '"nobody" is not in study.json'),
    (in_first("rankings.jsonl", photo_id="nothing"), '"nothing" is not in photos.jsonl'),
    (in_first("rankings.jsonl", tags=[["sea"]]), "other than text"),
    (in_first("pools.jsonl", overlap=3), "overlap should be from 1 to 2"),
    (in_first("pools.jsonl", queue_position=2**63), "queue_position should be"),
    (in_first("pools.jsonl", rankings=[["a"]], retired=["a"]), "both pooled and retired"),
    (in_first("pools.jsonl", retired=list(map(str, range(10_001)))), "limit of 10,000 tags"),
    (replaced("judgments.csv", ",not_good,", ",good,", -1), "pool.csv: .* in judgments.csv"),
    (replaced("judgments.csv", ",assessor-1,", ",,"), "no assessor"),
    (replaced("judgments.csv", "-1,false,false", "-1,false,true"), "marked differently"),
    (replaced("judgments.csv", "assessor-1", "a\x07"), "cannot be a name"),
    (replaced("judgments.csv", "\n#1,", "\n#99,"), 'no photo "#99"'),
    (in_lines("pool.csv", lambda lines: lines[:-1]), "differ on whether"),
    (replaced("qrels.txt", " 0\n", " 1\n"), "qrels.txt: .* another label"),
]


def test_a_damaged_or_hostile_zip_is_refused_and_changes_nothing(files, load, settings, tmp_path):
    # The usual folder is shared with every test that this process has run before.
    settings.TEMP_DIR = tmp_path / "scratch"
    settings.TEMP_DIR.mkdir()
    for change, expected in FAULTS:
        assert re.search(expected, refusal(load, change(files)))
    assert not list(settings.TEMP_DIR.glob("publication-*"))


def test_any_odd_value_is_refused_or_makes_a_study_with_a_report(files, load):
    odd = [None, True, -1, 10**30, 0.5, "", "a\0", "x" * 3000, [], [[]], [None], {}, {"a": 1}]
    head, rng = json.loads(files["study.json"]), random.Random(0)

    def paths(value, path=()):
        if path:
            yield path
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value))[:1]:
                yield from paths(value[key], (*path, key))

    changes = [in_head(path, value) for path in paths(head) for value in rng.sample(odd, 2)]
    for name in ("photos.jsonl", "rankings.jsonl", "pools.jsonl"):
        for key in json.loads(files[name].partition("\n")[0]):
            changes += [in_first(name, **{key: value}) for value in rng.sample(odd, 2)]
    made = 0
    for change in changes:
        try:
            load(change(files), "--name", f"copy-{made}")
        except InputError:
            continue
        assert report_of(f"copy-{made}")["photos"]
        made += 1
    assert Study.objects.count() == made < len(changes) / 3


def crash_midway(monkeypatch, error):
    """After some photos are stored."""
    add_pools, calls = storing._add_pools, []

    def fail(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise error
        add_pools(*arguments)

    monkeypatch.setattr(storing, "_ROWS_AT_ONCE", 1)
    monkeypatch.setattr(storing, "_add_pools", fail)


@pytest.mark.parametrize("error", [KeyboardInterrupt, DatabaseError])
def test_a_failure_midway_leaves_nothing(files, load, monkeypatch, error):
    before = row_counts()
    crash_midway(monkeypatch, error)
    with pytest.raises(error):
        load(files)
    assert row_counts() == before


def test_what_a_kill_leaves_is_seen_by_nobody_and_removed_later(files, load, monkeypatch):
    root, before = Account.objects.create_superuser("root"), row_counts()
    with monkeypatch.context() as killed:
        crash_midway(killed, KeyboardInterrupt)
        killed.setattr(importing, "delete_draft", lambda draft: None)
        with pytest.raises(KeyboardInterrupt):
            load(files)
    draft = Study.objects.get()
    assert draft.photos.count() == 2
    assert not studies_for(root).exists()
    with pytest.raises(InputError, match="Create it with"):
        command("report", draft.slug)

    tidy_up()
    assert Study.objects.exists(), "it might still be running"
    Study.objects.update(created_at=timezone.now() - timedelta(days=2))
    tidy_up()
    assert row_counts() == before
