"""A call that goes live on a platform: many workers at once, on a real server."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from judging.models import Judgment, Place, Study
from tests.assessors import GRADES, CrowdWorker, generated_study
from tests.servers import Server
from tests.workers import CODE, call_of, link_of

WORKERS, PLACES, SECONDS, QUOTA, OVERLAP, TAGS = 200, 150, 10, 3, 3, 3


@pytest.mark.slow
def test_200_workers_for_150_places(transactional_db, tmp_path):
    # Ten photos more than they can do, so that the work never runs out before the places do.
    photos = PLACES * QUOTA // OVERLAP + 10
    generated_study("rush", photos=photos, assessors=1, tags=TAGS, overlap=OVERLAP)
    call = call_of(Study.objects.get(), quota=QUOTA, places=PLACES, checks=2)
    sent = {}

    def work(number):
        dice = random.Random(number)
        time.sleep(dice.uniform(0, SECONDS))
        person = CrowdWorker(server.url + link_of(call, f"w{number}"), "rush")
        if not person.got_in:
            return False
        while assignment := person.claim()["assignment"]:
            person.claim(skip=[assignment["id"]], ahead=True)
            grades = {item["tag"]: dice.choice(GRADES) for item in assignment["tags"]}
            person.save([person.given(assignment, *each) for each in grades.items()])
            sent[f"w{number}", assignment["photo"]["title"]] = grades
        assert CODE.encode() in person.request("GET", "/studies/rush/work/1/")[1]
        return True

    with Server.on_test_database(tmp_path) as server, ThreadPoolExecutor(WORKERS) as threads:
        server.start()
        assert sum(threads.map(work, range(WORKERS))) == PLACES == Place.objects.count()

    assert set(Counter(worker for worker, _ in sent).values()) == {QUOTA}
    assert max(Counter(title for _, title in sent).values()) == OVERLAP
    stored = Judgment.objects.filter(late=False).values_list(
        "member__worker__platform_id", "photo__title", "tag", "grade"
    )
    assert len(stored) == Judgment.objects.count() == PLACES * QUOTA * TAGS
    assert all(sent[worker, title][tag] == grade for worker, title, tag, grade in stored)
    answers = [
        check["answers"]
        for checks in call.study.assignments.exclude(checks=None).values_list("checks", flat=True)
        for check in checks.values()
    ]
    assert sum(map(len, sent.values())) - len(stored) == sum(map(len, answers)) == 2 * PLACES
