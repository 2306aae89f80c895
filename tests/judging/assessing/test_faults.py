"""Many real clients at once, against a real server that is killed under them."""

import http.client
import json
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from judging.assessing.assignments import claim_photo
from judging.models import Assignment, GradeChange, Judgment
from tests.assessors import GRADES, Assessor, generated_study
from tests.cast import grade, join
from tests.servers import Server

pytestmark = pytest.mark.slow


@pytest.fixture
def server(transactional_db, tmp_path):
    with Server.on_test_database(tmp_path) as server:
        yield server.start()


@pytest.mark.parametrize(("overlap", "processes"), [(1, 1), (3, 2)])
def test_ten_assessors_at_once_give_each_photo_exactly_its_overlap(
    server, tmp_path, overlap, processes
):
    paths = generated_study("busy", photos=100 // overlap, assessors=10, tags=3, overlap=overlap)

    def work(person):
        start.wait()
        while assignment := person.claim()["assignment"]:
            given.append((assignment["photo"]["title"], person))
            person.finish(assignment)

    with Server.on_test_database(tmp_path / "second") as second:
        urls = [server.url, second.start().url] if processes == 2 else [server.url]
        people = [Assessor(urls[n % processes] + path, "busy") for n, path in enumerate(paths)]
        start, given = threading.Barrier(10), []
        with ThreadPoolExecutor(10) as threads:
            list(threads.map(work, people))
        assert people[0].claim()["status"] == "done"

    assert len(set(given)) == len(given)
    assert Counter(title for title, _ in given) == {
        f"Photo {n}": overlap for n in range(100 // overlap)
    }
    assert Judgment.objects.filter(late=False).count() == Judgment.objects.count() == 3 * len(given)


class Persistent(Assessor):
    """Sends each request until it is answered, as the page does."""

    unanswered = 0

    def post(self, path, data):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            try:
                return super().post(path, data)
            except ConnectionRefusedError:
                time.sleep(0.2)
            except (OSError, http.client.HTTPException):
                self.unanswered += 1
        raise TimeoutError(json.dumps(data))


def test_every_acknowledged_grade_survives_sigkill_exactly_once(server):
    paths = generated_study("killed", photos=1000, assessors=20, tags=4)
    people = [Persistent(server.url + path, "killed") for path in paths]
    acknowledged, stop = [], threading.Event()

    def work(number):
        person, dice = people[number], random.Random(number)
        while not stop.is_set() and (assignment := person.claim()["assignment"]):
            tags = [item["tag"] for item in assignment["tags"]]
            for tag in [dice.choice(tags), *tags]:
                given = person.given(assignment, tag, dice.choice(GRADES))
                person.save([given])
                acknowledged.append(
                    (f"assessor-{number + 1}", assignment["photo"]["title"], tag, given)
                )

    with ThreadPoolExecutor(20) as threads:
        workers = [threads.submit(work, number) for number in range(20)]
        try:
            for target in (15, 40, 25, 60, 30):
                target += len(acknowledged)
                while len(acknowledged) < target and not any(worker.done() for worker in workers):
                    time.sleep(0.01)
                server.kill()
                server.start()
        finally:
            stop.set()
        for worker in workers:
            worker.result()

    assert sum(person.unanswered for person in people) >= 20
    key = ("member__name", "photo__title", "tag", "grade")
    history = [(*start, given["grade"], given["stamp"]) for *start, given in acknowledged]
    assert sorted(GradeChange.objects.values_list(*key, "stamp")) == sorted(history)
    latest = {row[:3]: row[:4] for row in history}
    assert sorted(Judgment.objects.values_list(*key)) == sorted(latest.values())
    assert Assignment.objects.count() == Assignment.objects.values("photo").distinct().count()


def test_saves_at_the_same_moment_leave_the_queue_exact(transactional_db, make_study):
    study = make_study(photos=2, overlap=4)
    people = [join(study, f"assessor-{n}") for n in range(4)]
    firsts = [claim_photo(member=member) for member in people]
    claims = firsts + [claim_photo(member=a.member, skip=[a.handle], ahead=True) for a in firsts]
    together = threading.Barrier(len(claims))

    def save(assignment):
        try:
            for tag in assignment.tags:
                together.wait(60)
                grade(assignment, {tag: "good"})
        finally:
            connection.close()

    with ThreadPoolExecutor(len(claims)) as threads:
        list(threads.map(save, claims))
    assert (
        list(study.pools.values_list("complete", "votes_missing", "wanted")) == [(5, 0, False)] * 2
    )
