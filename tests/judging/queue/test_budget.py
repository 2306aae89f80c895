"""A study with a budget, through everything that can happen to it. Its grades are simulated."""

import csv
import io
import json
import zipfile
from functools import cache
from pathlib import Path

import pytest

from benchmarks.estimates import simulated_pool
from judging.assessing import desk
from judging.assessing.assignments import claim_photo, release_photo
from judging.jobs.worker import tidy_up
from judging.models import Judgment, Prediction, Study
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.photos.removal import remove_photos
from judging.quality.adjudication import adjudicate
from judging.queue import sample
from judging.runs.pool import build_pool
from judging.studies.deletion import delete_study
from judging.studies.editing import create_study, update_study
from judging.systems.tuning import training_grades
from scoring.core.grades import Grade
from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from tests.cast import add_photos, add_runs, command, grade, join, judge_all, signed_in
from tests.judging.api.script import Script

pytestmark = pytest.mark.django_db
PHOTOS = 220


@cache
def pool():
    return simulated_pool(PHOTOS + 30)


def truth(photo_id, tag):
    return "good" if tag[1:] in pool().good[int(photo_id[1:])] else "not_good"


def add(study, photos, systems="abc"):
    records = [
        PhotoRecord(
            f"p{n}",
            image_url=f"https://images.example/{n}.jpg",
            topic=["city", "coast"][n % 2],
            split="train" if n % 3 == 0 else "test",
        )
        for n in range(photos)
    ]
    add_photos(study, *records)
    runs = {
        name: {f"p{n}": [f"t{t}" for t in pool().rankings[n][place]] for n in range(photos)}
        for place, name in enumerate("abcd")
        if name in systems
    }
    add_runs(study, runs, replace=True)
    return study


def make(slug="thrift", **settings):
    study = add(create_study(slug=slug, **{"budget": 600, "seed": 1, **settings}), PHOTOS)
    build_pool(study=study)
    return study


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(study):
    command("export", study.slug, "pool", "-o", "pool.csv")
    with Path("pool.csv").open(encoding="utf-8", newline="") as file:
        return {(row["photo_id"], row["tag"]): row for row in csv.DictReader(file)}


def asked(study):
    return {key: row["chance"] for key, row in rows_of(study).items() if row["asked"] == "true"}


def give(study, keys, assessor="simulated-1"):
    lines = [f"{photo},{tag},{truth(photo, tag)},true\n" for photo, tag in keys]
    Path("grades.csv").write_text("".join(["photo_id,tag,grade,simulated\n", *lines]))
    command("import_judgments", study.slug, "grades.csv", "--assessor", assessor)
    study.refresh_from_db()


def replay(study):
    """Import the grades that it asks for, until it asks for none. Returns the number of steps."""
    steps = 0
    while keys := [
        k for k, row in rows_of(study).items() if (row["asked"], row["votes"]) == ("true", "0")
    ]:
        give(study, keys)
        steps += 1
    return steps


def report(study, *flags):
    return json.loads(command("report", study.slug, "--format", "json", *flags)[0])


def covers(study, system="c", photos=PHOTOS):
    ranks = [
        next((1 / r for r, t in enumerate(lists["abcd".index(system)], 1) if t in good), 0)
        for lists, good in zip(pool().rankings[:photos], pool().good, strict=False)
    ]
    low, high = report(study)["estimates"]["systems"][system]["MRR"]["interval"]
    return low < sum(ranks) / photos < high


def test_the_commands_replay_a_study_within_its_budget_and_a_raise_wastes_nothing():
    command("create_study", "thrift", "--budget", 600, "--seed", 1)
    study = add(Study.objects.get(), PHOTOS)
    assert "The budget of 600 grades reaches about" in command("pool", "thrift", "--dry-run")[0]
    assert not study.pools.exists()
    command("pool", "thrift")
    first = asked(study)
    assert 180 <= len(first) <= 200 and report(study)["provisional"]
    assert replay(study) == 2
    before, found = asked(study), report(study)
    assert first.items() <= before.items()
    assert 580 < len(before) == Judgment.objects.count() == found["estimates"]["grades"] <= 600
    assert not found["provisional"] and covers(study) and "seed 1" in found["methods"]
    assert sum(group["photos"] for group in found["by_topic"]) == found["estimates"]["photos"]
    assert not list(training_grades(study))

    update_study(study=study, budget=800)
    replay(study)
    assert before.items() <= asked(study).items() and 780 < len(asked(study)) <= 800
    assert report(study)["estimates"]["photos"] > found["estimates"]["photos"]

    update_study(study=study, budget=10**6)
    replay(study)
    finished = report(study)
    assert Judgment.objects.count() == len(rows_of(study)) and finished["photos"] == PHOTOS
    assert "design" not in finished["estimates"]


def test_the_same_seed_gives_the_same_sample_and_until_judging_begins_it_may_change():
    one, two = make("one", overlap=2, overlap_share=50), make("two", overlap=2, overlap_share=50)
    assert asked(one) == asked(two)
    update_study(study=two, seed=2)
    assert asked(one) != asked(two)
    update_study(study=two, seed=1)
    build_pool(study=two)
    assert asked(one) == asked(two)


def test_assessors_move_it_on_and_second_votes_are_in_the_budget():
    study = make(overlap=2, budget=1000)
    people = [join(study, f"assessor-{n}") for n in (1, 2)]
    judge_all(people[0], truth)
    assert desk.offer(people[0], None)["status"] == "preparing"
    assert desk.offer(people[0], None)["study_percent"] < 15
    while study.will_draw_more:
        tidy_up()
        sample.advance(study)
        for member in people:
            judge_all(member, truth)
        study.refresh_from_db()
    assert 960 < Judgment.objects.count() == study.grades_drawn <= 1000
    assert desk.offer(people[0], None)["status"] == "done"
    assert not report(study)["provisional"] and covers(study)


def test_a_straggler_and_a_passed_photo_hold_nobody_up():
    study = make()
    slow, quick = join(study, "assessor-1"), join(study, "assessor-2")
    held = claim_photo(member=slow)
    release_photo(assignment=claim_photo(member=quick), broken=True)
    judge_all(quick, truth)
    sample.advance_studies(Study.Drawing.DUE)
    judge_all(quick, truth)
    waiting = report(study)
    assert waiting["provisional"] and waiting["estimates"]["unfinished_photos"] == 2
    assert covers(study)
    grade(held, {tag: truth(held.photo.key, tag) for tag in held.tags})
    judge_all(slow, truth)
    assert not report(study)["provisional"]


def test_a_topic_that_nobody_judges_widens_the_intervals_and_is_named():
    study = make()
    member = join(study, "assessor-1", topics=["city"])
    while study.will_draw_more:
        judge_all(member, truth)
        sample.advance(study)
    judge_all(member, truth)
    found = report(study)
    low, high = found["estimates"]["systems"]["c"]["MRR"]["interval"]
    assert high - low > 0.4 and covers(study)
    assert any('Nothing is judged yet in the topic "coast"' in each for each in found["warnings"])


def test_changed_grades_change_the_estimates_and_never_the_draws():
    study = make()
    replay(study)
    draws, before = asked(study), report(study)["estimates"]["systems"]
    admin = join(study, "admin-1", "admin")
    for key, tag in [key for key in draws if truth(*key) == "good"][:20]:
        adjudicate(member=admin, photo=study.photos.get(key=key), tag=tag, grade=Grade.NOT_GOOD)
    after = report(study)["estimates"]["systems"]
    assert after["c"]["P@5"]["value"] < before["c"]["P@5"]["value"]

    update_member(member=study.members.get(name="simulated-1"), change=MemberChange(excluded=True))
    assert report(study)["provisional"]
    again = judge_all(
        join(study, "assessor-1"), lambda *key: truth(*key).replace("not_good", "dont_know")
    )
    assert sum(len(each.tags) for each in again) == len(draws) - 20
    assert asked(study) == draws and report(study)["estimates"]["systems"] == after


def test_grades_from_before_cost_nothing_and_narrow_the_intervals():
    def width(study):
        low, high = report(study)["estimates"]["systems"]["c"]["MRR"]["interval"]
        return high - low

    plain, study = make("plain", budget=500), make(budget=None)
    give(study, earlier := [key for key in rows_of(study) if int(key[0][1:]) < 150])
    update_study(study=study, budget=500)
    for each in (plain, study):
        replay(each)
    assert Judgment.objects.filter(photo__study=study).count() - len(earlier) in range(470, 501)
    assert report(study)["estimates"]["design"]["known_tags"] == len(earlier)
    assert covers(study) and width(study) < width(plain)


@pytest.mark.parametrize(("photos", "systems"), [(PHOTOS, "abcd"), (PHOTOS + 30, "abc")])
def test_what_comes_late_is_bounded_until_the_budget_reaches_it(photos, systems):
    study = make()
    replay(study)
    draws = asked(study)
    assert "raise it to about" in build_pool(study=add(study, photos, systems)).warnings[0]
    replay(study)
    found = report(study)
    assert any("Raise the budget to about" in each for each in found["warnings"])
    if found["estimates"]["systems"][systems[-1]]["MRR"]["value"] is None:
        assert found["verdict"]["best"] == []
    assert covers(study, "c", photos) and Judgment.objects.count() <= 600

    update_study(study=study, budget=900)
    replay(study)
    found = report(study)["estimates"]
    assert (found["design"]["overdue_tags"], found["unfinished_photos"]) == (0, 0)
    assert draws.items() <= asked(study).items() and covers(study, systems[-1], photos)


def test_a_crash_in_the_draw_leaves_it_to_the_worker(monkeypatch):
    whole, study = make("whole"), make()
    give(whole, asked(whole))
    first = asked(study)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(sample, "store_draw", lambda *given: 1 / 0)
        give(study, first)
    assert asked(study) == first
    sample.advance_studies(Study.Drawing.DUE)
    assert asked(study) == asked(whole)


def test_what_would_spoil_the_sample_is_refused():
    with pytest.raises(InputError, match="both a budget and economy"):
        create_study(slug="both", budget=500, economy=True)
    study = add(create_study(slug="thrift", budget=50), PHOTOS)
    with pytest.raises(InputError, match=r"too small.*The least is (\d+)") as refusal:
        build_pool(study=study)
    assert not study.pools.exists() and study.seed is not None
    least = int(str(refusal.value).split("is ")[-1].partition(":")[0])
    update_study(study=study, budget=least)
    build_pool(study=study)
    with pytest.raises(InputError, match="too small"):
        update_study(study=study, budget=least - 1)

    claim_photo(member=join(study, "assessor-1"))
    for change, words in [
        ({"seed": study.seed + 1}, "seed cannot change"),
        ({"overlap": 2}, "assessors per photo cannot change"),
        ({"budget": 100}, "already asked for"),
        ({"budget": None}, "cannot be removed"),
        ({"economy": True}, "both a budget and economy"),
    ]:
        with pytest.raises(InputError, match=words):
            update_study(study=study, **change)
    with pytest.raises(InputError, match="Pooled photos cannot be removed"):
        remove_photos(study=study, photos=study.photos.filter(key="p1"))


def test_before_judging_begins_photos_and_the_budget_can_go():
    study = make()
    gone = {photo for photo, _ in asked(study)}
    remove_photos(study=study, photos=study.photos.filter(key__in=gone))
    assert len(asked(study)) == study.grades_drawn > 150
    update_study(study=study, budget=None)
    assert {row["asked"] for row in rows_of(study).values()} == {"true"}
    assert sum(study.pools.values_list("asked", flat=True)) == len(rows_of(study))


def predict(study, *flags):
    lines = [
        f"{photo},{tag},{(truth(photo, tag) == 'good') + number % 7 / 5}\n"
        for number, (photo, tag) in enumerate(rows_of(study))
    ]
    Path("clip.csv").write_text("".join(["photo_id,tag,score\n", *lines, "p1,elsewhere,1\n"]))
    return command("import_predictions", study.slug, "clip.csv", *flags)[0]


def test_predictions_reach_more_photos_and_are_never_votes():
    plain, study = make("plain"), make()
    assert f"{len(rows_of(study)):,} predictions imported" in predict(study, "--model", "SECRET")
    assert not Judgment.objects.exists()
    member = join(study, "assessor-1")
    told = json.dumps(desk.offer(member, claim_photo(member=member)))
    assert not any(word in told for word in ("SECRET", "chance", "score", "budget", "draw"))
    for each in (plain, study):
        replay(each)
    found = report(study)
    assert found["estimates"]["photos"] > report(plain)["estimates"]["photos"] and covers(study)
    assert found["predictions"]["SECRET"]["auc"] > 0.9 and "model-labelled" in found["methods"]
    delete_study(study=study, typed_name=study.slug)
    assert not Prediction.objects.exists()


@pytest.mark.parametrize("flags", [[], ["--split", "test", "--system", "c", "--system", "a"]])
def test_a_publication_says_that_it_is_sampled_and_gives_the_same_estimates(flags):
    study = make()
    predict(study)
    replay(study)
    assert "not complete qrels" in command("export", "thrift", "qrels", "-o", "qrels.txt")[1]
    command("export", "thrift", "publication", "-o", "all.zip", *flags)
    with zipfile.ZipFile("all.zip") as archive:
        readme = archive.read("README.txt").decode()
        assert "SAMPLED" in readme and readme.startswith("thrift: estimates from")
        assert "chance" in next(csv.reader(io.StringIO(archive.read("pool.csv").decode())))
        published = json.loads(archive.read("report.json"))
    command("import_study", "all.zip", "--name", "copy")
    copy = Study.objects.get(slug="copy")
    again = report(copy, *flags)
    for key in ("systems", "comparisons", "photos", "grades"):
        assert again["estimates"][key] == published["estimates"][key]
    assert not again["provisional"] and again["predictions"] == published["predictions"]
    assert asked(copy).items() <= asked(study).items()


def test_the_api_and_the_pages_set_and_show_it():
    study = make(budget=None)
    admin = join(study, "admin-1", "admin")
    script, client = Script(admin), signed_in(admin)
    assert script.get("progress/")["budget"] is None
    assert script.send("patch", "", {"budget": 600, "seed": 1})["budget"] == 600
    give(study, asked(study))
    budget = script.get("progress/")["budget"]
    assert 180 <= budget["spent"] < 580 < budget["asked"] <= budget["grades"] == 600
    page = client.get("/studies/thrift/judging/").text
    assert "Estimated scores" in page and "spoils the test" in page
    for part in ("", "differences/", "breakdowns/", "tags/", "grades/", "photos/", "exact-match/"):
        assert client.get(f"/studies/thrift/report/{part}").status_code == 200
    assert "not complete qrels" in client.get("/studies/thrift/export/").text
    assert "thrift-qrels-sampled-test-split.txt" in client.get("/studies/thrift/export/").text
    assert "cannot be removed" in script.send("patch", "", {"budget": None}, 400)["detail"]


def test_a_system_without_an_estimate_leaves_the_best_open_and_spares_the_others():
    study = make()
    replay(study)
    add_runs(study, {"late": ["new", "t1"]})
    build_pool(study=study)
    found = report(study)
    assert (
        found["verdict"]["answer"] == "No system can be named best: MRR has no estimate for late."
    )
    assert covers(study)
