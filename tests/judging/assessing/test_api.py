"""The judging routes, and the assessor's pages as far as they work without a browser."""

import time
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from judging.assessing.assignments import claim_photo
from judging.assessing.grades import GRADED_ELSEWHERE
from judging.assessing.shapes import JudgingGrade, JudgingOffer, JudgingReceipt
from judging.models import Assignment, GradeChange, Judgment
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.runs.pool import build_pool
from judging.studies.editing import update_study
from judging.web.api.parsing import Input
from tests.cast import add_runs, grade, join, judge_all, signed_in

HOUR = 3_600_000


class Desk:
    def __init__(self, member):
        self.client, self.slug = signed_in(member), member.study.slug

    def post(self, name, body, *arguments, **options):
        url = reverse(f"judge_{name}", args=[self.slug, *arguments])
        return self.client.post(url, body, content_type="application/json", **options)

    def get(self, name, *arguments, **query):
        return self.client.get(reverse(name, args=[self.slug, *arguments]), query)

    def claim(self):
        self.assignment = self.post("next", {}).json()["assignment"]
        return self.assignment

    def save(self, *grades):
        """Each is a tag, a grade, a stamp and perhaps what it replaces. Returns the refusals."""
        fields = ("tag", "grade", "stamp", "replaces")
        sent = [
            {"assignment": self.assignment["id"], **dict(zip(fields, given, strict=False))}
            for given in grades
        ]
        return self.post("grades", {"grades": sent}).json()["refusals"]


@pytest.fixture
def desk(assessor):
    desk = Desk(assessor)
    desk.claim()
    return desk


def stored():
    return dict(Judgment.objects.values_list("tag", "grade"))


def test_a_repeated_or_delayed_request_neither_duplicates_nor_overwrites(desk):
    for request in [
        ("good", 10),
        ("good", 10),
        ("not_good", 30),
        ("very_good", 20),
        (None, 25),
        ("good", 10),
    ]:
        assert desk.save(("sea", *request)) == [None]
    assert stored() == {"sea": "not_good"}
    desk.save(("sea", None, 40))
    desk.save(("sea", "not_good", 30))
    assert stored() == {}
    assert list(GradeChange.objects.order_by("pk").values_list("grade", flat=True)) == [
        "good",
        "not_good",
        "",
    ]
    assert {"tag": "sea", "grade": None, "stamp": 40} in desk.claim()["tags"]


def now():
    return time.time_ns() // 10**6


@pytest.mark.parametrize("lead", [HOUR, 10**15])
def test_a_stamp_from_the_future_blocks_no_correction_and_its_repeat_undoes_none(desk, lead):
    early = ("sea", "good", now() + lead)
    desk.save(early)
    assert desk.save(("sea", "not_good", now())) == [None]
    assert desk.save(early) == [None]
    assert stored() == {"sea": "not_good"}
    # From a clock that is only a little fast.
    desk.save(("sea", "very_good", now() + 5000))
    assert stored() == {"sea": "very_good"} and GradeChange.objects.count() == 3


def test_a_future_stamp_stored_earlier_counts_as_the_time_of_its_arrival(desk):
    desk.save(("sea", "good", 1))
    GradeChange.objects.update(stamp=2**53 - 1, judged_at=F("judged_at") - timedelta(hours=2))
    desk.save(("sea", "dont_know", now() - 3 * HOUR))
    assert stored() == {"sea": "good"}
    correction = now() - HOUR
    desk.save(("sea", "not_good", correction))
    assert {"tag": "sea", "grade": "not_good", "stamp": correction} in desk.claim()["tags"]


def test_the_grades_of_a_fast_clock_keep_their_order(desk):
    start = now() + HOUR
    desk.save(("sea", "not_good", start + 2000), ("sea", "good", start + 1000))
    desk.save(("sea", "very_good", start))
    assert stored() == {"sea": "not_good"}
    desk.save(("sea", None, start + 3000))
    assert stored() == {}


def test_a_grade_replaces_only_what_its_sender_has_seen(desk):
    queued = [("sea", "good", 10, 0), ("sea", None, 11, 10), ("sea", "very_good", 12, 11)]
    assert desk.save(*queued) == desk.save(*queued) == [None] * 3
    assert desk.save(("sea", "not_good", 20, 12)) == [None]
    # The first device has not seen that. Its undo and its revision are refused. What it gave
    # earlier is overtaken, and to agree is harmless, but does not make the grade its own to undo.
    for given, refused in [
        ((None, 30, 12), True),
        (("good", 31, 12), True),
        (("good", 15, 12), False),
        (("not_good", 32, 12), False),
        ((None, 33, 32), True),
    ]:
        assert desk.save(("sea", *given)) == [GRADED_ELSEWHERE if refused else None]
        assert stored() == {"sea": "not_good"}
    assert GradeChange.objects.count() == 4
    # Having seen it, the sender may change it, whatever its clock says.
    desk.save(("sea", None, 19, 20))
    assert desk.save(("sea", "good", 40, 0)) == [None] and stored() == {"sea": "good"}


def test_a_photo_with_tags_added_later_is_counted_and_listed_once(study, assessor):
    first = judge_all(assessor)
    add_runs(study, {"late": ["moon", "star"]})
    build_pool(study=study)
    desk = Desk(assessor)
    assert desk.claim()["seen_before"]
    assert not desk.get("judge_assignment", first[0].handle).json()["seen_before"]
    later = judge_all(assessor)
    assert len(later) == desk.post("next", {}).json()["finished"] == 3
    page = desk.get("judge_earlier").content.decode()
    assert [page.count(f"Photo {n}") for n in (1, 2, 3)] == [1, 1, 1]
    assert page.count("<img") == page.count("2 more tags") == 3
    assert all(assignment.handle in page for assignment in first + later)


def test_a_photo_that_was_passed_on_can_be_taken_back_unless_someone_else_has_it(make_study):
    study = make_study(photos=1)
    desk, other = Desk(join(study, "a")), join(study, "b")
    handle = desk.claim()["id"]
    url = reverse("judge_release", args=[study.slug, handle])
    desk.post("release", {"broken": True}, handle)
    assert [desk.client.delete(url).json()["held"] for _ in range(2)] == [[handle], [handle]]
    assert claim_photo(member=other) is None
    desk.post("release", {}, handle)
    assert claim_photo(member=other)
    assert desk.client.delete(url).json()["held"] == []
    assert signed_in(other).delete(url).status_code == 404


def test_a_refused_grade_has_its_reason_and_does_not_block_the_rest(desk, study):
    theirs = claim_photo(member=join(study, "other"))
    mine = desk.assignment["id"]
    sent = [
        (theirs.handle, "sea"),
        (mine, "sun"),
        (mine, "moon"),
        ("unknown", "sea"),
        (mine, "dog"),
    ]
    body = {
        "grades": [{"assignment": a, "tag": tag, "grade": "good", "stamp": 1} for a, tag in sent]
    }
    refusals = desk.post("grades", body).json()["refusals"]
    assert [bool(refusal) for refusal in refusals] == [True, False, True, True, False]
    assert refusals[0] == refusals[3] and "not among" in refusals[2]
    assert stored() == {"sun": "good", "dog": "good"}


def test_a_pause_keeps_work_under_way_and_closing_refuses_all_but_repeats(desk, study):
    update_study(study=study, state="paused")
    assert desk.save(*[(item["tag"], "good", 1) for item in desk.assignment["tags"]]) == [None] * 5
    assert "paused" in desk.save(("sea", "not_good", 2))[0]
    update_study(study=study, state="closed")
    assert desk.save(("sun", "good", 1), ("sea", "not_good", 2)) == [
        None,
        "Judging has been closed.",
    ]
    assert set(stored().values()) == {"good"}


def test_the_time_of_the_first_decision_survives_a_revision(desk):
    for stamp, taken in [(1, 2500), (2, 90)]:
        item = {"assignment": desk.assignment["id"], "tag": "sea", "grade": "good", "stamp": stamp}
        desk.post("grades", {"grades": [{**item, "milliseconds": taken}]})
    assert Judgment.objects.get().milliseconds == 2500


def test_an_assessor_who_is_left_out_can_finish_their_photo_but_gets_no_other(desk, assessor):
    update_member(member=assessor, change=MemberChange(excluded=True))
    assert desk.save(("sea", "good", 1)) == [None]
    assert Assignment.objects.get().state == "lapsed"
    desk.save(*[(item["tag"], "good", 2) for item in desk.assignment["tags"]])
    assert (Assignment.objects.get().state, desk.claim()) == ("done", None)


GOOD = {"assignment": "abc123", "tag": " sea", "grade": "good", "stamp": 5, "milliseconds": 7}
ODD = [
    None,
    True,
    "",
    " x ",
    "7",
    "a\0",
    0,
    -1,
    1.5,
    2**53 - 1,
    2**53,
    86_400_001,
    [],
    {},
    "good",
    "GOOD",
]


@pytest.mark.parametrize("field", [*GOOD, "replaces", "other"])
def test_the_quick_check_of_a_grade_agrees_with_the_full_one(field):
    def outcome(check, data):
        try:
            return check(JudgingGrade(), data)
        except Exception as error:
            return repr(error)

    for data in [
        *({**GOOD, field: value} for value in ODD),
        {k: v for k, v in GOOD.items() if k != field},
    ]:
        assert outcome(JudgingGrade.run_validation, data) == outcome(Input.run_validation, data)


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("grades", {"grades": [{**GOOD, "grade": 2}]}, "grades[0].grade"),
        ("grades", {"grades": [GOOD] * 501}, "500"),
        ("grades", {"grades": [None]}, "grades[0]"),
        ("grades", [], "dictionary"),
        ("next", {"skip": ["a"] * 21}, "20"),
        ("next", {"showing": "a\0"}, "showing"),
        ("next", {"photo": "p1"}, "Unknown"),
    ],
)
def test_bad_input_is_refused_with_its_place(desk, name, body, words):
    response = desk.post(name, body)
    assert response.status_code == 400 and words in response.json()["detail"]


def test_answers_have_the_shape_that_the_schema_promises(desk):
    for shape, answer in [
        (JudgingOffer, desk.post("next", {})),
        (JudgingReceipt, desk.post("grades", {"grades": []})),
    ]:
        assert shape(answer.json()).data == answer.json()


def test_a_page_whose_browser_has_changed_hands_is_refused_rather_than_told_that_its_grades_are_bad(
    desk, assessor
):
    for handle, status in [(assessor.handle, 200), ("someone-else", 403)]:
        assert (
            desk.post("grades", {"grades": []}, headers={"Tagpool-Assessor": handle}).status_code
            == status
        )


def test_every_route_is_for_assessors_and_admins_and_assignments_for_their_own(
    desk, admin, researcher, outsider
):
    handle = desk.assignment["id"]

    def statuses(client):
        visitor = Desk(admin)
        visitor.client = client
        shared = [
            visitor.post("next", {}),
            visitor.post("grades", {"grades": []}),
            visitor.get("judge_assignments"),
        ]
        pages = [visitor.get(name) for name in ("judge", "judge_earlier")]
        own = [
            visitor.get("judge_assignment", handle),
            visitor.get("judge_assignments", before=handle),
            visitor.post("release", {}, handle),
        ]
        groups = (shared, pages, own, [visitor.get("judge", photo=handle)])
        return [code for group in groups for code in {response.status_code for response in group}]

    assert statuses(Client()) == [401, 302, 401, 302]
    assert statuses(signed_in(outsider)) == [404, 404, 404, 404]
    assert statuses(signed_in(researcher)) == [403, 403, 403, 403]
    assert statuses(signed_in(admin)) == [200, 200, 404, 404]
    assert Assignment.objects.get(handle=handle).state == "held"
    assert statuses(desk.client) == [200, 200, 200, 200]


def test_earlier_photos_are_paged_both_ways(make_study):
    member = join(make_study(photos=13), "a")
    handles, desk = [assignment.handle for assignment in judge_all(member)], Desk(member)

    def page(**cursor):
        answer = desk.get("judge_assignments", **cursor).json()
        return [result["id"] for result in answer["results"]], answer["more"]

    assert page() == (handles[:2:-1], True)
    assert page(before=handles[3]) == (handles[2::-1], False)
    assert page(after=handles[2]) == (handles[3:], False)


def test_the_number_of_queries_does_not_grow_with_the_work_done(make_study):
    member = join(make_study(photos=30), "a")
    desk, counts = Desk(member), set()
    for _ in range(28):
        with CaptureQueriesContext(connection) as queries:
            desk.save(*[(item["tag"], "good", 1) for item in desk.claim()["tags"]])
            desk.get("judge_earlier")
        counts.add(len(queries))
    assert len(counts) == 1


def test_a_description_keeps_only_safe_html_and_addresses_must_be_web_addresses(study, assessor):
    study.photos.update(
        description=(
            '<b onclick="x()">Bold</b><script>x()</script><img src="//a.test/i"><a '
            'href="javascript:x()">l</a>'
        ),
        page_url="javascript:x()",
        title="</script><script>x()",
    )
    desk = Desk(assessor)
    photo = desk.claim()["photo"]
    assert photo["description"].startswith("<b>Bold</b><a ") and "x()" not in photo["description"]
    assert photo["page_url"] == ""
    assert b"<script>x()" not in desk.get("judge").content + desk.get("judge_earlier").content


def test_assessors_choose_their_topics_before_the_first_photo_unless_the_admin_has(make_study):
    study = make_study(photos=4, assessors_choose_topics=True)
    free, told = Desk(join(study, "a")), Desk(join(study, "b", topics=["coast"]))
    url = reverse("judge_topics", args=[study.slug])
    assert free.get("judge").url == url and not Assignment.objects.exists()
    assert b"valid choice" in free.client.post(url, {"topics": ["moon"]}).content
    assert (
        free.client.post(url, {"topics": ["city"]}, follow=True).context["start"]["offer"]["status"]
        == "judging"
    )
    told.client.post(url, {"topics": ["city"]}, follow=True)
    assert sorted(Assignment.objects.values_list("member__name", "photo__topic")) == [
        ("a", "city"),
        ("b", "coast"),
    ]


def test_undoing_a_grade_of_a_finished_photo_keeps_the_photo_from_others(make_study):
    study = make_study(photos=1)
    [done] = judge_all(a := join(study, "a"))
    grade(done, {"sea": None})
    assert claim_photo(member=join(study, "b")) is None
    assert claim_photo(member=a) == done


def test_topics_come_first_on_the_page_and_in_the_api(make_study):
    member = join(make_study(assessors_choose_topics=True), "assessor-1")
    client = signed_in(member)

    def offer():
        return client.post(reverse("judge_next", args=["shore"]), {}, "application/json").json()

    assert (offer()["status"], offer()["assignment"]) == ("choose_topics", None)
    client.post(reverse("judge_topics", args=["shore"]), {"topics": ["city"]})
    assert offer()["assignment"]["photo"]["title"] == "Photo 2"
