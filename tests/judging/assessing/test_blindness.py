"""A study in which everything secret is loud, and all that an assessor can get out of
the server.
"""

import json
import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from PIL import Image

from judging.assessing.assignments import claim_photo
from judging.crowd import joining
from judging.crowd.practice import Known, set_known_answers
from judging.models.studies import CONTEXT_FIELDS
from judging.people.members import invite
from judging.people.options import Invitation
from judging.photos.importing import import_photos
from judging.runs.pool import build_pool
from judging.studies.editing import create_study, update_study
from scoring.core.grades import Grade
from scoring.core.records import PhotoRecord, Reading
from tests.cast import add_runs, grade, join, judge_all, signed_in
from tests.workers import Person, call_of, link_of

RANKED = [f"tag-{letter}" for letter in "abcdefghij"]
SHOWN = {
    "title": "Shown title",
    "tags": ["shown-tag"],
    "owner": "Shown owner",
    "description": "Shown description",
    "licence": "Shown licence",
    "page_url": "https://photos.test/shown-page",
}


@pytest.fixture
def loud_study(db, tmp_path):
    def make(photos=3, **settings):
        image = tmp_path / "LOUD-folder" / "LOUD-file.jpg"
        image.parent.mkdir(exist_ok=True)
        Image.new("RGB", (64, 48)).save(image, comment="LOUD-comment")
        secret = {
            "image_path": image,
            "gold_tags": ["LOUD-gold"],
            "topic": "LOUD-topic",
            "split": "LOUD-split",
        }
        study = create_study(slug="blind", **{"overlap": 2, **settings})
        records = [PhotoRecord(f"LOUD-id/{n}.jpg", **secret, **SHOWN) for n in range(photos)]
        import_photos(study=study, photos=Reading(records))
        add_runs(
            study,
            {"LOUD-system-one": [*RANKED, "LOUD-below-the-depth"], "LOUD-system-two": RANKED[:3]},
        )
        build_pool(study=study)
        return study

    return make


def next_photo(client):
    return client.post(reverse("judge_next", args=["blind"]), {}, "application/json").json()[
        "assignment"
    ]


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def come_in(study, kind):
    """The link, and the fields that its page sends."""
    if kind == "worker":
        call = call_of(study, quota=5, completion_code="LOUD-code")
        return link_of(call, "w1"), {"id": "w1"}
    return invite(study=study, invitation=Invitation(names=["assessor-1"]))[0][1], {}


def everything_sent(study, kind="assessor"):
    """The text, headers included, of every answer to an assessor who judges a photo and then tries
    every route.
    """
    (link, fields), client, sent = come_in(study, kind), Client(), []

    def ask(method, url, body=None):
        response = client.generic(method, url, json.dumps(body or {}), "application/json")
        sent.append(
            f"{url} {response.status_code} {response.headers} "
            f"{response.getvalue().decode('latin-1')}"
        )
        return response

    ask("GET", link), sent.append(str(client.post(link, fields).headers))
    assignment = ask("POST", reverse("judge_next", args=["blind"])).json()["assignment"]
    tags = [*RANKED, "not-pooled"]
    grades = [
        {"assignment": assignment["id"], "tag": tag, "grade": "good", "stamp": 1} for tag in tags
    ]
    ask("POST", reverse("judge_grades", args=["blind"]), {"grades": grades})
    assert ask("GET", assignment["photo"]["image"]).status_code == 200
    guesses = [
        assignment["id"],
        urlsplit(assignment["photo"]["image"]).path.split("/")[-1],
        "qrels",
        "1",
    ]
    guesses.append(str(study.photos.first().pk))
    for route in routes():
        if "sign-out" not in route and "(?P" not in route:
            for url in {
                re.sub(r"<.*?>", guess, re.sub(r"<(\w+:)?slug>", "blind", route))
                for guess in guesses
            }:
                ask("GET", url), ask("POST", url)
    assert ask("GET", reverse("judge", args=["blind"])).status_code == 200
    return "\n".join(sent)


@pytest.mark.parametrize("kind", ["assessor", "worker"])
def test_nothing_secret_is_in_anything_that_an_assessor_is_sent(loud_study, kind):
    study = loud_study()
    colleague = joining.join(call=call_of(study), platform_id="LOUD-worker").member
    judge_all(colleague, lambda photo, tag: "dont_know")
    join(study, "LOUD-colleague")
    sent = everything_sent(study, kind)
    assert not re.findall(r".{0,80}loud-.{0,40}", sent, re.IGNORECASE)
    assert not re.findall(r'"grade": ?"dont_know"', sent)
    assert study.photos.first().image_digest[:16] not in sent
    assert all(str(value).strip("[']") in sent for value in SHOWN.values())


@pytest.mark.parametrize(
    "shown", [[], ["title", "licence"], ["tags", "owner", "description", "page_url"]]
)
def test_context_that_the_study_does_not_show_never_leaves_the_server(loud_study, shown):
    sent = everything_sent(loud_study(shown_fields=shown))
    assert [name for name in CONTEXT_FIELDS if str(SHOWN[name]).strip("[']") in sent] == shown


def test_practice_shows_only_what_judging_shows(loud_study):
    study = loud_study(shown_fields=["owner"])
    admin, photo = join(study, "LOUD-admin", "admin"), study.photos.first()
    set_known_answers(
        admin=admin, photo=photo, answers={"tag-a": Known(Grade.GOOD)}, for_practice=True
    )
    person = Person(call_of(study)).join()
    assert "The answer is" in person.own_page(f"?photo={photo.handle}&0=good").text
    sent = "".join(person.sent)
    assert "loud-" not in sent.lower() and "tag-b" not in sent
    assert [name for name in CONTEXT_FIELDS if str(SHOWN[name]).strip("[']") in sent] == ["owner"]


def test_a_tag_looks_the_same_whatever_its_rank_its_systems_and_other_peoples_grades(loud_study):
    study = loud_study(photos=1)
    grade(claim_photo(member=join(study, "other")), {"tag-a": "very_good", "tag-j": "not_good"})
    client = signed_in(join(study, "a"))
    assignment = next_photo(client)
    assert sorted(assignment["tags"], key=str) == [
        {"tag": tag, "grade": None, "stamp": 0} for tag in RANKED
    ]


def test_the_order_of_tags_is_stable_and_tells_nothing_of_their_ranks(loud_study):
    study = loud_study(photos=150, overlap=1)
    member = join(study, "a")
    client, places = signed_in(member), []
    while assignment := claim_photo(member=member):
        shown = next_photo(client)
        order = [item["tag"] for item in shown["tags"]]
        assert order == assignment.tags
        places.append([order.index(tag) for tag in RANKED])
        grade(assignment, "good")
    # Each mean place is 4.5, with a standard error of 0.23.
    assert np.abs(np.mean(places, axis=0) - 4.5).max() < 1.35


def test_an_image_is_sent_only_to_those_who_were_given_its_photo(loud_study):
    study = loud_study()
    member = join(study, "a")
    mine, client = claim_photo(member=member).photo, signed_in(member)
    update_study(study=study, state="closed")
    assert [
        photo for photo in study.photos.all() if client.get(photo.image_src).status_code == 200
    ] == [mine]
