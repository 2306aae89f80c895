"""Estimates, on a study that assessors take from the real queue."""

import json

from judging.assessing.assignments import claim_photo, release_photo
from judging.runs.pool import build_pool
from tests.cast import add_runs, command, grade, join


def judge(member, photos):
    """Returns the photos on which the first system's first tag was found good."""
    good = []
    for _ in range(photos):
        assignment = claim_photo(member=member)
        good.append(int(assignment.photo.key[1:]) % 3 == 0)
        grade(assignment, dict.fromkeys(assignment.tags, "good" if good[-1] else "not_good"))
    return good


def estimates():
    return json.loads(command("report", "shore", "--format", "json")[0])["estimates"]


def test_the_sample_follows_the_queue_through_a_pass_and_a_late_system(make_study):
    study = make_study(photos=60, runs={"alpha": ["sea"], "beta": ["sun"]})
    study.photos.update(topic="")
    for number in range(1, 61):
        study.pools.filter(photo__key=f"p{number}").update(position=number * 7 % 61)
    member = join(study, "assessor-1")
    release_photo(assignment=claim_photo(member=member))
    good = judge(member, 40)
    found = estimates()
    assert (found["photos"], found["grades"], found["unfinished_photos"]) == (40, 80, 1)
    assert round(found["systems"]["alpha"]["MRR"]["value"] * 40, 9) == sum(good)

    # The late system brings no new tag to a third of the photos. Those stay finished.
    late = {f"p{n}": ["sky" if n % 3 else "sea"] for n in range(1, 61)}
    add_runs(study, {"late": late})
    build_pool(study=study)
    low, high = estimates()["systems"]["late"]["MRR"]["interval"]
    assert low < 1 / 3 < high
