"""Any sequence of claims, grades, repeats, lapses and changes to the study, against a
plain model.
"""

import random
from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from judging.assessing.assignments import claim_photo, release_photo
from judging.assessing.grades import GivenGrade, record_judgments
from judging.models import Assignment, GradeChange, Judgment
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.queue import workload
from judging.runs.pool import build_pool
from scoring.core.grades import Grade
from tests.cast import add_runs, join, judge_all


class Model:
    def __init__(self, study, seed):
        self.study, self.random = study, random.Random(seed)
        self.members = [join(study, name) for name in "abc"]
        self.excluded, self.declined = set(), set()
        self.rankings = [["sea", "sun", "car"], ["sun", "new york", "dog"]]
        #: (photo, member, tag) -> (stamp, grade)
        self.latest = {}
        self.changes, self.clock = 0, 0
        self.assignments, self.requests = [], []

    def votes(self):
        return {key: grade for key, (_, grade) in self.latest.items() if grade}

    def voters(self, photo, tag):
        return {m for p, m, t in self.votes() if (p, t) == (photo, tag) and m not in self.excluded}

    def claim(self):
        member = self.random.choice(self.members)
        skip = [a.handle for a in self.assignments if self.random.random() < 0.5]
        showing = self.random.choice([None, *(a.handle for a in self.assignments)])
        assignment = claim_photo(
            member=member, skip=skip, ahead=self.random.random() < 0.5, showing=showing
        )
        if assignment and assignment not in self.assignments:
            assert (
                member.pk not in self.excluded
                and (assignment.photo_id, member.pk) not in self.declined
            )
            held = Assignment.objects.filter(photo=assignment.photo_id, state="held").exclude(
                pk=assignment.pk
            )
            for tag in assignment.tags:
                takers = self.voters(assignment.photo_id, tag) | {
                    a.member_id for a in held if tag in a.tags
                }
                assert member.pk not in takers and len(takers) < self.study.overlap
            self.assignments.append(assignment)

    def give(self):
        """Grades that arrive now, or are held up on their way."""
        if self.assignments:
            assignment = self.random.choice(self.assignments[-5:])
            tags = (
                assignment.tags
                if self.random.random() < 0.5
                else self.random.choices(assignment.tags, k=2)
            )
            grades = [
                GivenGrade(t, self.random.choice([*Grade, *Grade, None]), self.tick()) for t in tags
            ]
            self.requests.append((assignment, grades))
            if self.random.random() < 0.8:
                self.deliver(assignment, grades)

    def tick(self):
        self.clock += 1
        return self.clock

    def repeat(self):
        if self.requests:
            self.deliver(*self.random.choice(self.requests))

    def deliver(self, assignment, grades):
        assert record_judgments(assignment=assignment, grades=grades[::-1]) == [None] * len(grades)
        for given in grades:
            key = assignment.photo_id, assignment.member_id, given.tag
            if given.stamp > self.latest.get(key, [0])[0]:
                self.latest[key] = given.stamp, given.grade
                self.changes += 1
        if assignment.state == "done":
            self.declined.discard((assignment.photo_id, assignment.member_id))

    def release(self):
        if self.assignments:
            assignment = self.random.choice(self.assignments)
            release_photo(assignment=assignment, broken=self.random.random() < 0.5)
            if Assignment.objects.get(pk=assignment.pk).state != "done":
                self.declined.add((assignment.photo_id, assignment.member_id))

    def wait(self):
        Assignment.objects.update(
            expires_at=F("expires_at") - timedelta(minutes=self.random.choice([1, 31]))
        )

    def exclude(self):
        member = self.members[0]
        self.excluded ^= {member.pk}
        update_member(member=member, change=MemberChange(excluded=member.pk in self.excluded))

    def add_system(self):
        self.rankings.append(self.random.sample([*"stuvwxyz", "sea", "dog"], 7))
        add_runs(self.study, {f"late-{len(self.rankings)}": self.rankings[-1]})
        build_pool(study=self.study)

    def check(self):
        stored = {(j.photo_id, j.member_id, j.tag): j.grade for j in Judgment.objects.all()}
        assert stored == self.votes()
        assert GradeChange.objects.count() == self.changes
        pools = list(self.study.pools.values())
        loads = workload.load(self.study, [pool["photo_id"] for pool in pools])
        for pool in pools:
            assert loads[pool["photo_id"]].derived().items() <= pool.items()


@pytest.mark.parametrize("seed", range(12))
def test_the_queue_and_the_grades_follow_the_model(make_study, seed):
    study = make_study(photos=4, overlap=1 + seed % 2, economy=seed % 3 == 0)
    model = Model(study, seed)
    steps = {
        "claim": 10,
        "give": 10,
        "repeat": 3,
        "release": 1,
        "wait": 2,
        "exclude": 0.5,
        "add_system": 0.5,
    }
    for step in model.random.choices(list(steps), list(steps.values()), k=80):
        getattr(model, step)()
        model.check()

    # Whatever has happened, newcomers can finish the study, and are asked for no more than it
    # lacks.
    Assignment.objects.update(expires_at=F("expires_at") - timedelta(hours=1))
    newcomers = [join(study, name) for name in "xy"]
    asked = Counter(
        (a.photo_id, tag) for member in newcomers * 2 for a in judge_all(member) for tag in a.tags
    )
    heads = {
        tag for ranking in model.rankings for tag in (ranking[:5] if study.economy else ranking)
    }
    for photo in study.photos.values_list("pk", flat=True):
        for tag in heads:
            assert asked[photo, tag] == max(0, study.overlap - len(model.voters(photo, tag)))
    assert not study.pools.filter(votes_missing__gt=0).exists()
