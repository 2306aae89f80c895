"""Studies, photos, runs and the pool, through the services and the commands."""

import json

import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from PIL import Image

from judging.assessing.assignments import claim_photo
from judging.db import bulk
from judging.models import Judgment, Photo, Ranking, Study
from judging.photos.importing import import_photos
from judging.photos.removal import remove_photos
from judging.queue.progress import study_progress
from judging.queue.snapshot import study_data
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from judging.studies.editing import create_study, update_study
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError
from tests.cast import RUNS, add_runs, command, grade, join, judge_all, picture

pytestmark = pytest.mark.django_db


def photos(study, *records, **options):
    return import_photos(study=study, photos=Reading(list(records)), **options)


def pool_of(study, key="p1"):
    return study.pools.get(photo__key=key).tags


def pooled_counts(*arguments):
    data = json.loads(command("pool", *arguments, "--format", "json")[0])
    return [data[name] for name in ("photos", "pooled", "added", "judged")]


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_flickr_cars_pools_to_682_and_every_step_can_be_repeated(reference):
    command("create_study", "cars")
    for added in (682, 0):
        command("import_photos", "cars", reference / "flickr-cars")
        command("import_runs", "cars", *(reference / "flickr-cars-runs").iterdir())
        assert pooled_counts("cars", "--dry-run") == pooled_counts("cars") == [47, 682, added, 0]
    assert (Photo.objects.count(), Ranking.objects.count()) == (48, 4 * 47)


@pytest.mark.slow
def test_robust03_through_a_study_gives_its_known_pools_and_scores(reference, tmp_path):
    folder = reference / "robust03"
    topics = sorted({line.split()[0] for line in (folder / "robust03_qrels.txt").read_text().splitlines()})
    (tmp_path / "topics.csv").write_text("photo_id\n" + "\n".join(topics))
    command("create_study", "trec")
    command("import_photos", "trec", tmp_path / "topics.csv")
    early = [folder / "runs/input.aplrob03a.gz", folder / "runs/input.UIUC03Rd1.gz"]
    command("import_runs", "trec", *early)
    assert pooled_counts("trec") == [100, 1636, 1636, 0]
    command("import_judgments", "trec", folder / "robust03_qrels.txt")
    command("import_runs", "trec", *(set((folder / "runs").iterdir()) - set(early)))
    assert pooled_counts("trec") == [100, 6107, 6107 - 1636, 6107 - 243]

    report = json.loads(command("report", "trec", "--unjudged", "not-good", "--format", "json")[0])
    for row in (folder / "expected-trec_eval.tsv").read_text().splitlines()[1:]:
        name, _, *expected = row.split("\t")
        scores = report["systems"][name.removeprefix("input.").removesuffix(".gz")]
        expected = [float(expected[i]) for i in (4, 0, 1, 2)]
        assert [scores[m] for m in ("MRR", "S@1", "S@5", "P@5")] == pytest.approx(expected, abs=5.1e-5)
    assert json.loads(command("report", "trec", "--format", "json")[0])["photos"] == 59


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"slug": "shore"}, "already a study"),
        ({"slug": "a/b"}, "cannot be a study’s name"),
        ({"slug": "x", "depth": 0}, "depth"),
        ({"slug": "x", "overlap": 21}, "overlap"),
        ({"slug": "x", "normalize": "stem"}, "normalize"),
        ({"slug": "x", "shown_fields": ["gold_tags"]}, "cannot be shown"),
    ],
)
def test_a_bad_study_is_refused(study, arguments, message):
    with pytest.raises(InputError, match=message):
        create_study(**arguments)
    assert Study.objects.count() == 1


def test_importing_again_updates_only_what_the_file_gives(study):
    before = study.photos.get(key="p1")
    summary = photos(study, PhotoRecord("p1", owner="owner1"), PhotoRecord("p2"), PhotoRecord("p9"))
    after = study.photos.get(key="p1")
    assert summary.data == {"photos": 3, "added": 1, "updated": 1, "unchanged": 1}
    assert (after.pk, after.handle, after.image, after.title) == (before.pk, before.handle, before.image, "Photo 1")
    assert after.owner == "owner1"


def test_broken_images_are_all_listed_and_nothing_is_stored_until_the_admin_goes_on(make_study, tmp_path, settings):
    study = make_study(photos=0)
    (tmp_path / "text.jpg").write_text("not an image")
    records = [
        PhotoRecord("fine", image_path=picture(tmp_path / "fine.png")),
        PhotoRecord("text", image_path=tmp_path / "text.jpg"),
        PhotoRecord("gone", image_path=tmp_path / "gone.jpg"),
    ]
    with pytest.raises(InputError, match=r"(?s)text\.jpg.*gone\.jpg.*--skip-broken"):
        photos(study, *records)
    assert (study.photos.count(), stored_files(settings)) == (0, [])

    photos(study, *records, skip_broken=True)
    add_runs(study, RUNS)
    build_pool(study=study)
    assert [assignment.photo.key for assignment in judge_all(join(study, "a"))] == ["fine"]


def test_a_judged_photos_image_is_replaced_only_when_confirmed(study, assessor, tmp_path):
    assignment = claim_photo(member=assessor)
    grade(assignment, "good")
    judged, red = assignment.photo, picture(tmp_path / "red.png", (255, 0, 0))
    photos(study, PhotoRecord(study.photos.exclude(pk=judged.pk).first().key, image_path=red))
    with pytest.raises(InputError, match="--replace-images"):
        photos(study, PhotoRecord(judged.key, image_path=red))
    assert study.photos.get(pk=judged.pk).image == judged.image

    photos(study, PhotoRecord(judged.key, image_path=red), replace_images=True)
    replaced = study.photos.get(pk=judged.pk)
    with default_storage.open(replaced.image) as file:
        assert Image.open(file).getpixel((5, 5))[0] > 240
    assert replaced.image_src != judged.image_src
    assert Judgment.objects.count() == 5


def test_an_address_does_not_displace_a_local_image_and_the_summary_says_so(study):
    summary = photos(study, PhotoRecord("p1", image_url="https://example.org/p1.jpg"))
    assert study.photos.get(key="p1").image
    assert any("local image" in note for note in summary.notes)


def test_importing_the_original_again_keeps_a_hold_out(study):
    photos(study, PhotoRecord("p1", tags=["beach"], shown_tags=["Beach"], gold_tags=["sea"]))
    summary = photos(study, PhotoRecord("p1", title="New", tags=["beach", "sea"], shown_tags=["Beach", "Sea"]))
    photo = study.photos.get(key="p1")
    assert (photo.title, photo.tags, photo.shown_tags, photo.gold_tags) == ("New", ["beach"], ["Beach"], ["sea"])
    assert "held out as gold" in summary.warnings[0]


def test_new_own_tags_in_a_study_that_drops_them_call_for_pooling_again(make_study):
    study = make_study(own_tags="drop")
    assert "Pool again" in photos(study, PhotoRecord("p1", tags=["sea"])).warnings[0]
    assert "Not pooled yet" in command("report", study.slug)[1]


def test_a_photo_that_gains_an_image_is_offered(make_study, tmp_path):
    study = make_study(photos=0)
    photos(study, PhotoRecord("p1"))
    add_runs(study, RUNS)
    build_pool(study=study)
    assessor = join(study, "a")
    assert claim_photo(member=assessor) is None
    photos(study, PhotoRecord("p1", image_path=picture(tmp_path / "p.png")))
    assert claim_photo(member=assessor).photo.key == "p1"


def test_only_photos_without_grades_can_be_removed(study, assessor):
    assignment = claim_photo(member=assessor)
    grade(assignment, "good")
    summary = remove_photos(study=study, photos=study.photos.all())
    assert (summary.data, list(study.photos.all())) == ({"removed": 2}, [assignment.photo])
    assert default_storage.exists(assignment.photo.image)
    assert {run.photo_count for run in study.runs.all()} == {1}


def test_runs_are_stored_all_or_none(make_study, monkeypatch):
    study = make_study(runs=None)
    with pytest.raises(InputError, match=r'share no photo.*"p1\.jpg".*"p1"'):
        add_runs(study, {"fine": ["sea"], "other": {"p1.jpg": ["sea"]}})

    publish, calls = bulk.Staged.publish, []

    def fail_second(self, **options):
        calls.append(self)
        return publish(self, **options) if len(calls) == 1 else 1 / 0

    monkeypatch.setattr(bulk.Staged, "publish", fail_second)
    with pytest.raises(ZeroDivisionError):
        add_runs(study, RUNS)
    assert (study.runs.count(), Ranking.objects.count()) == (0, 0)


def test_the_same_run_again_covers_photos_added_since(study):
    rankings = {key: ["sea"] for key in ("p1", "p2", "p3", "p4")}
    assert "left out 1 photo" in add_runs(study, {"gamma": rankings}).warnings[0]
    build_pool(study=study)
    photos(study, PhotoRecord("p4"))
    assert add_runs(study, {"gamma": rankings}).data["systems"] == {"gamma": {"photos": 4, "status": "updated"}}
    assert study.pool_outdated


def test_replacing_or_removing_a_run_keeps_every_judgment_and_asks_only_for_new_tags(study, assessor):
    judge_all(assessor)
    with pytest.raises(InputError, match="--replace"):
        add_runs(study, {"beta": ["sun", "boat"]})
    add_runs(study, {"beta": ["sun", "boat"]}, replace=True)
    assert [run.system for run in study_data(study).runs if run.pooled] == ["alpha"]
    assert build_pool(study=study).data["added"] == 3
    assert [assignment.tags for assignment in judge_all(assessor)] == [["boat"]] * 3

    remove_run(run=study.runs.get(system="alpha"))
    build_pool(study=study)
    assert pool_of(study) == ["boat", "sun"]
    assert set(study_data(study).photos[0].votes) == {"sea", "sun", "car", "new york", "dog", "boat"}
    assert Judgment.objects.count() == 18


def test_the_cost_counts_unique_tags_and_repeats_of_own_tags(make_study):
    study = make_study(runs={"a": ["beach", "sea", "sun"], "b": ["sea", "dog"]}, pooled=False)
    cost = build_pool(study=study, dry_run=True).data
    assert (cost["to_judge"], cost["own_tags"], study.pools.count()) == (12, 3, 0)
    assert cost["systems"] == {
        "a": {"tags": 9, "unique": 6, "own_tags": 3},
        "b": {"tags": 6, "unique": 3, "own_tags": 0},
    }


def test_normalising_and_dropping_own_tags_come_before_the_depth_cut(make_study):
    runs = {"a": ["#Beach", "#Sea", "sea", "sun"]}
    study = make_study(runs=runs, depth=2, normalize="hashtag", own_tags="drop")
    assert pool_of(study) == ["sea"]
    assert study_data(study).runs[0].rankings["p1"] == ["sea", "sea"]
    assert "--normalize hashtag" in build_pool(study=make_study("plain", runs=runs)).warnings[0]


def test_work_prepared_before_another_change_is_not_stored(make_study):
    study = make_study(pooled=False)

    def meddle(stage, done, total):
        update_study(study=Study.objects.get(pk=study.pk), depth=1)

    with pytest.raises(InputError, match="changed the study meanwhile"):
        build_pool(study=study, progress=meddle)
    assert study.pools.count() == 0


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"normalize": "flickr"}, "spelt"),
        ({"depth": 2}, "cannot go below 10"),
        ({"own_tags": "drop"}, "own tags"),
        ({"shown_fields": ["title"]}, "present context"),
    ],
)
def test_a_change_that_would_invalidate_grades_is_refused(study, assessor, change, reason):
    grade(claim_photo(member=assessor), "good")
    with pytest.raises(InputError, match=reason):
        update_study(study=study, state="paused", **change)
    assert Study.objects.get(pk=study.pk).state == "open"


def test_before_any_grade_new_rules_take_back_the_pool(study, assessor):
    claim_photo(member=assessor)
    update_study(study=study, depth=1)
    assert claim_photo(member=assessor) is None
    build_pool(study=study)
    assert sorted(claim_photo(member=assessor).tags) == ["sea", "sun"]


def test_a_deeper_pool_and_more_overlap_ask_for_just_what_is_missing(make_study):
    study = make_study(depth=1)
    first = join(study, "first")
    judge_all(first)
    update_study(study=study, depth=2, overlap=2)
    build_pool(study=study)
    assert [a.tags for a in judge_all(first)] == [["new york"]] * 3
    assert study_progress(study).grades_left == 9


@pytest.mark.parametrize(("share", "doubled"), [(1, 1), (25, 5), (26, 6), (100, 20)])
def test_overlap_goes_to_the_given_share_of_photos(make_study, share, doubled):
    study = make_study(photos=20, overlap=2, overlap_share=share)
    assert [len(judge_all(join(study, name))) for name in "abc"] == [20, doubled, 0]


def test_the_database_itself_refuses_a_second_vote_and_an_unknown_grade(study, assessor):
    vote = {"photo": study.photos.first(), "member": assessor}
    Judgment.objects.create(**vote, tag="sea", grade="good")
    for tag, value in (("sea", "not_good"), ("sun", "")):
        with pytest.raises(IntegrityError), transaction.atomic():
            Judgment.objects.create(**vote, tag=tag, grade=value)
