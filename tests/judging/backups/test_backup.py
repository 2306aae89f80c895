import hashlib
import json
import os
import random
import shutil
import threading
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection

from judging.backups.restoring import restore
from judging.backups.saving import back_up
from judging.backups.tables import TRANSIENT
from judging.models import Account, GradeChange, Job, Judgment, Photo, Study
from judging.people.members import invite
from judging.people.options import Invitation
from judging.studies.deletion import delete_study
from scoring.errors import InputError
from tests.cast import command, join, judge_all, signed_in
from tests.judging.backups import sample
from tests.servers import Server, on_postgres

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _own_data_dir(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def state():
    """Every row as the ORM reads it, and every stored file."""
    models = apps.get_app_config("judging").get_models()
    root = Path(default_storage.location)
    files = {
        path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}, files


def meanwhile(stage, action):
    """A `progress` that has another connection do `action` when the stage begins."""
    waiting = [action]

    def run():
        try:
            waiting.pop()()
        finally:
            connection.close()

    def progress(current, done, total):
        if current == stage and waiting:
            thread = threading.Thread(target=run)
            thread.start()
            thread.join(30)
            assert not thread.is_alive(), "the backup held up a write"

    return progress


def rewritten(source, target, change):
    """A copy of an archive with `change(manifest, entries)` made, and checksums that fit."""
    with zipfile.ZipFile(source) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries.pop("manifest.json"))
    change(manifest, entries)
    manifest["sha256"] = {name: hashlib.sha256(data).hexdigest() for name, data in entries.items()}
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in {**entries, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, data)
    return target


def test_every_row_and_file_comes_back_and_work_goes_on(tmp_path, make_study, client):
    study = sample.build(tmp_path)
    [(_, link)] = invite(study=study, invitation=Invitation(names=["assessor-3"]))
    before = state()
    assert {name.lower() for name, rows in before[0].items() if not rows} == TRANSIENT
    assert "1 study, 6 photos" in command("backup", tmp_path / "b.zip")[0]
    assert os.name == "nt" or (tmp_path / "b.zip").stat().st_mode & 0o777 == 0o600
    delete_study(study=study, typed_name="sample")
    stranger = signed_in(join(make_study("later"), "admin-2", "admin"))
    replaced = state()

    with pytest.raises(InputError, match=r'"later".*--replace'):
        command("restore", tmp_path / "b.zip")
    assert state() == replaced
    command("restore", tmp_path / "b.zip", "--replace")

    assert state() == before
    assert stranger.get("/").status_code == 302
    assert client.post(link).status_code == 302
    assert len(judge_all(join(make_study("new"), "assessor-1"))) == 3
    [kept] = tmp_path.glob("before-restore-*.zip")
    restore(path=kept, replace=True)
    assert state() == replaced


def test_the_archive_of_the_first_release_restores(make_study):
    restore(path=sample.ARCHIVE)
    found, expected = sample.results(), json.loads(sample.EXPECTED.read_text("utf-8"))
    assert found["qrels"] == expected["qrels"]
    assert found["systems"] == {
        name: pytest.approx(scores) for name, scores in expected["systems"].items()
    }
    assert [default_storage.exists(photo.image) for photo in Photo.objects.all()] == [True] * 6
    assert len(judge_all(join(make_study("new"), "assessor-1"))) == 3


def test_grades_given_during_a_backup_are_all_in_it_or_all_not(tmp_path, assessor):
    back_up(
        path=tmp_path / "b.zip", progress=meanwhile("Saving judgments", lambda: judge_all(assessor))
    )
    assert Judgment.objects.count() == 15
    restore(path=tmp_path / "b.zip", replace=True)
    assert (Photo.objects.count(), Judgment.objects.count(), GradeChange.objects.count()) == (
        3,
        0,
        0,
    )


def test_a_study_deleted_during_a_backup_leaves_no_photo_without_its_image(
    tmp_path, study, make_study
):
    make_study("kept")
    deleting = meanwhile("Saving images", lambda: delete_study(study=study, typed_name="shore"))
    summary = back_up(path=tmp_path / "b.zip", progress=deleting)
    assert "1 study, 3 photos, 0 judgments and" in summary.headline
    assert not summary.warnings


def test_a_lost_image_and_an_empty_installation_are_reported(tmp_path, make_study):
    assert "no studies" in command("backup", tmp_path / "a.zip")[1]
    default_storage.delete(make_study(photos=1).photos.get().image)
    assert "lost 1 image" in command("backup", tmp_path / "b.zip")[1]


def test_backup_overwrites_only_when_told_and_only_with_a_whole_archive(tmp_path, study):
    path = tmp_path / "out" / "b.zip"
    with pytest.raises(InputError, match="no backup was written"):
        back_up(path=path)
    path.parent.mkdir()
    path.write_text("precious")
    with pytest.raises(InputError, match="--replace"):
        back_up(path=path)
    with pytest.raises(ZeroDivisionError):
        back_up(
            path=path,
            replace=True,
            progress=lambda stage, done, total: 1 / (stage != "Saving images"),
        )
    assert [file.read_text() for file in path.parent.iterdir()] == ["precious"]
    back_up(path=path, replace=True)
    assert zipfile.is_zipfile(path)


def test_an_unfinished_job_comes_back_discarded(tmp_path, admin):
    Job.objects.create(study=admin.study, member=admin, kind="pool", finished=True, dry_run=True)
    back_up(path=tmp_path / "b.zip")
    restore(path=tmp_path / "b.zip", replace=True)
    assert Job.objects.get().state == "discarded"


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    whole, path, chance = sample.ARCHIVE.read_bytes(), tmp_path / "damaged.zip", random.Random(1)
    copies = [b"", b"text", whole[:-1], whole[: len(whole) // 2], whole[100:]]
    for at in chance.sample(range(len(whole)), 60):
        copies.append(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])

    class Accepted(Exception):
        pass

    def stop_before_writing(stage, done, total):
        if stage != "Checking the archive":
            raise Accepted

    def contents(source):
        with zipfile.ZipFile(source) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    for copy in copies:
        path.write_bytes(copy)
        with pytest.raises((InputError, Accepted)) as outcome:
            restore(path=path, progress=stop_before_writing)
        if outcome.type is Accepted:
            assert contents(path) == contents(sample.ARCHIVE)
    assert not Account.objects.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda m, e: m.update(tagpool_backup=2, release="9.0", more=1),
            'newer release of Tagpool, "9.0"',
        ),
        (lambda m, e: m.update(migration="0999_later"), "newer release"),
        (lambda m, e: m.update(rows=[]), "manifest"),
        (lambda m, e: e.update({"files/images/1/../../../x": b""}), "manifest"),
        (
            lambda m, e: m["columns"]["study"].append('x"); DROP TABLE judging_photo; --'),
            "its tables",
        ),
        (lambda m, e: e.update({"tables/judgment.jsonl": b""}), "rows of judgment are missing"),
        (lambda m, e: e.update({"tables/judgment.jsonl": b"[1]\n"}), "does not fit"),
        (
            lambda m, e: e.update({"tables/judgment.jsonl": e["tables/judgment.jsonl"] * 2}),
            "refuses its rows",
        ),
        (
            lambda m, e: (e.update({"tables/run.jsonl": b""}), m["rows"].update(run=0)),
            "refuses its rows",
        ),
    ],
)
def test_a_newer_or_unsound_archive_changes_nothing(tmp_path, assessor, change, message):
    before = state()
    with pytest.raises(InputError, match=message):
        restore(path=rewritten(sample.ARCHIVE, tmp_path / "odd.zip", change), replace=True)
    assert state() == before


@pytest.mark.slow
def test_a_later_release_brings_the_archive_up_to_date(tmp_path):
    migrations = shutil.copytree(
        Path(apps.get_app_config("judging").path, "migrations"), tmp_path / "later"
    )
    last = max(path.stem for path in migrations.glob("0*.py"))
    (migrations / "9000_later.py").write_text(f"""
from django.db import migrations, models

def fill(apps, editor):
    apps.get_model("judging", "Photo").objects.update(caption=models.F("key"))

class Migration(migrations.Migration):
    dependencies = [("judging", "{last}")]
    operations = [
        migrations.AddField("photo", "caption", models.TextField(default="")),
        migrations.RunPython(fill),
        migrations.RenameField("judgment", "late", "belated"),
    ]
""")
    code = f"""
from django.conf import settings
from django.core.management import call_command
from judging.db.bulk import select
settings.MIGRATION_MODULES = {{"judging": "later"}}
call_command("restore", {str(sample.ARCHIVE)!r})
print(select("SELECT count(*) FROM judging_photo WHERE caption = key"), select("SELECT DISTINCT 1 FROM judging_judgment WHERE NOT belated"))
"""  # noqa: E501
    with Server(tmp_path, env={"PYTHONPATH": str(tmp_path)}) as server:
        assert server.run("shell", "--no-imports", "-c", code).stdout.endswith("[(6,)] [(1,)]\n")


OUTPUTS = """
import json, pathlib, tempfile
found = {}
with tempfile.TemporaryDirectory() as folder:
    for kind in ("qrels", "runs", "judgments", "pool", "publication"):
        command("export", "sample", kind, "-o", pathlib.Path(folder, kind))
    for kind in ("json", "csv", "latex", "methods", "table"):
        output = pathlib.Path(folder, "report." + kind)
        command("report", "sample", "--format", kind, "--full", "-o", output)
    for path in pathlib.Path(folder).rglob("*"):
        if path.is_file():
            found[path.name] = path.read_bytes().decode(errors="replace")
print(json.dumps(found))
"""


@pytest.mark.slow
def test_exports_and_reports_are_the_same_from_sqlite_to_postgresql_and_back(tmp_path, postgres):
    with (
        Server(tmp_path / "first", postgres="") as first,
        Server(tmp_path / "second", postgres=postgres) as second,
        Server(tmp_path / "third", postgres="") as third,
    ):
        # A collation that, like most real ones, does not sort by code point.
        cluster, name = postgres, second._database
        on_postgres(cluster, f"DROP DATABASE {name}")
        on_postgres(
            cluster,
            f"CREATE DATABASE {name} TEMPLATE template0 ENCODING UTF8 "
            "LOCALE_PROVIDER icu ICU_LOCALE en",
        )
        archive, found = sample.ARCHIVE, []
        for server in (first, second, third):
            source, archive = archive, server.folder / "b.zip"
            steps = [
                f"command('restore', {str(source)!r})",
                OUTPUTS,
                f"command('backup', {str(archive)!r})",
            ]
            found.append(
                json.loads(server.python("\n".join(["from tests.cast import command", *steps])))
            )
    assert len(found[0]) == 13
    for name in found[0]:
        assert found[0][name] == found[1][name] == found[2][name], name


def test_real_photos_and_runs_survive(tmp_path, reference):
    command("create_study", "cars")
    command("import_photos", "cars", *sorted((reference / "flickr-cars").glob("*.xml")))
    command("import_runs", "cars", *(reference / "flickr-cars-runs").iterdir())
    command("pool", "cars")
    judge_all(
        join(Study.objects.get(), "assessor-1"), lambda key, tag: ["good", "not_good"][len(tag) % 2]
    )
    before = state()
    assert "682 judgments" in back_up(path=tmp_path / "b.zip").headline
    delete_study(study=Study.objects.get(), typed_name="cars")
    restore(path=tmp_path / "b.zip")
    assert state() == before
