"""From the link to a place, and back in again."""

import pytest
from django.apps import apps
from django.utils import timezone

from judging.crowd.calls import update_call
from judging.models import Account, Place, Worker
from judging.server import throttling
from judging.studies.editing import update_study
from tests.cast import join, judge_all
from tests.forms import form_in
from tests.workers import CODE, Person, call_of, finished, let_time_pass, link_of

AGREE = "I agree"


def rows():
    return {model.__name__: list(model.objects.values()) for model in apps.get_models()}


def test_opening_the_link_and_declining_store_nothing(call):
    before, person = rows(), Person(call)
    page = person.open().text
    assert "You will see 3 photos" in page and "about <strong>3 minutes" in page
    assert "Only its admins see your id" in page and "Taking part is voluntary" in page
    assert page.index(AGREE) < page.index("I do not agree") and page.count("<button") == 1
    assert "Nothing about you was stored" in person.get(link_of(call) + "?_declined").text
    assert rows() == before


@pytest.mark.parametrize(
    "given",
    [
        None,
        "",
        " ",
        "{{%PROLIFIC_PID%}}",
        "{{%25PROLIFIC_PID%25}}",
        "${workerId}",
        "a\0b",
        "x" * 201,
    ],
)
def test_without_an_id_the_page_asks_for_one(call, given):
    page = Person(call, given).open().text
    assert 'name="PROLIFIC_PID"' in page and AGREE not in page


def test_the_id_is_found_beside_an_unfilled_placeholder_and_in_the_call_s_own_parameter(study):
    link = link_of(call_of(study, id_parameter="workerId"))
    page = Person(None).get(f"{link}?workerId={{{{%PROLIFIC_PID%}}}}&workerId=A1B2&hitId=9")
    form_in(page, AGREE).send()
    assert Worker.objects.get().platform_id == "A1B2"


def test_the_text_that_was_agreed_to_is_kept_and_a_changed_one_is_asked_again(study):
    call, start = call_of(study, consent="First text."), timezone.now()
    first, second = Person(call, "w1").join(), Person(call, "w2")
    second.open()
    update_call(call=call, consent="Second text.")
    assert "Second text." in second.press(AGREE).text and Place.objects.count() == 1
    second.press(AGREE)
    assert first.place.agreed_text.endswith("First text.") and first.place.agreed_at >= start
    assert second.place.agreed_text.endswith("Second text.")


@pytest.mark.parametrize("cookies_arrive", [True, False])
def test_a_double_click_takes_one_place(call, cookies_arrive):
    page = form_in(Person(call).open(), AGREE).send_twice(cookies_arrive=cookies_arrive)
    assert "of 3 photos" in page.text
    assert Place.objects.count() == Account.objects.count() == 1


def test_two_tabs_a_reload_and_other_capitals_are_one_worker(call):
    person = Person(call, "Ab12")
    tabs = [form_in(person.open(), AGREE) for _ in range(2)]
    assert tabs[0].fields["key"] == tabs[1].fields["key"]
    assert tabs[0].fields["key"] != form_in(Person(call, "Ab12").open(), AGREE).fields["key"]
    assert tabs[0].fields["key"] != form_in(person.get(link_of(call, "c")), AGREE).fields["key"]
    assert all("of 3 photos" in tab.send().text for tab in tabs)
    assert "of 3 photos" in person.get(link_of(call, " \uff41B12 ")).text
    assert "Welcome back" in person.get(link_of(call)).text
    assert Place.objects.get().member.worker.platform_id == "Ab12"


def test_on_a_shared_computer_nobody_sees_the_next_person_s_key(call):
    person = Person(call, "a")
    before = form_in(person.get(link_of(call, "b")), AGREE).fields["key"]
    person.join()
    assert form_in(person.get(link_of(call, "b")), AGREE).fields["key"] != before


def test_an_id_alone_opens_nothing_and_the_return_key_does(call):
    owner, other = finished(call, "w1"), Person(call, "w2")
    consent = form_in(other.open(), AGREE)
    assert "give your return key" in consent.send(id="w1").text
    other.id = "w1"
    other.open()
    for wrong in ("", "-", "AAAA-AAAA-AAAA", owner.key[:-1]):
        assert "not the return key" in other.press("Go on", key=wrong).text
    assert other.own_page(follow=False)["Location"].startswith("/sign-in/")
    assert not any(secret in text for text in other.sent for secret in (CODE, owner.key))

    other.open()
    assert CODE in other.press("Go on", key=owner.key.lower().replace("-", " ")).text
    assert CODE in owner.open().text and Worker.objects.count() == 1


def test_a_worker_who_signed_out_or_lost_the_cookie_goes_on_where_they_were(call):
    first = Person(call).join()
    first.judge(photos=1)
    first.press("Sign out")
    again = Person(call)
    again.open()
    again.press("Go on", key=first.key)
    assert len(again.judge()) == 2 and CODE in again.own_page().text


def test_one_id_is_one_worker_across_calls_and_is_given_no_photo_twice(themed):
    study = themed(overlap=2)
    first, second = call_of(study), call_of(study, completion_code="OTHER")
    person = Person(first).join()
    seen = person.judge(photos=1)
    person.call = second
    assert "began through another link" in person.open().text and Place.objects.count() == 1
    seen += person.judge()
    seen += person.join().judge()
    assert len({each["photo"]["title"] for each in seen}) == 6
    assert "OTHER" in person.own_page().text and CODE not in person.page.text
    assert Worker.objects.count() == 1 and CODE in person.get(link_of(first, "w1")).text


@pytest.mark.parametrize(
    ("shut", "words"),
    [
        (lambda call: update_call(call=call, places=1), "All its places are taken"),
        (lambda call: update_call(call=call, state="closed"), "It has been closed"),
        (lambda call: update_call(call=call, state="paused"), "It is paused"),
        (lambda call: update_study(study=call.study, state="closed"), "It has been closed"),
        (lambda call: judge_all(join(call.study, "assessor-1")), "No photo is left"),
    ],
)
def test_a_call_that_takes_nobody_says_so_before_consent_and_after(call, shut, words):
    finished(call, "first")
    late = Person(call, "late")
    late.open()
    shut(call)
    assert words in late.press(AGREE).text
    assert words in late.open().text and AGREE not in late.page.text
    assert words in late.get(link_of(call)).text and Worker.objects.count() == 1


def test_an_abandoned_place_is_freed_and_comes_back_only_if_there_is_room(study):
    call = call_of(study, places=1)
    away = Person(call, "away").join()
    away.judge(photos=1)
    let_time_pass(29)
    assert AGREE not in Person(call, "next").open().text
    let_time_pass(2)
    finished(call, "next")
    assert "Your place was given up" in away.open().text and "1 of 3 photos" in away.page.text
    assert away.claim() is None and CODE not in "".join(away.sent)
    update_call(call=call, places=2)
    away.open()
    assert len(away.judge()) == 2 and CODE in away.own_page().text


def test_the_link_does_not_sign_an_admin_out_in_silence(call, admin):
    person = Person(call)
    unwarned = form_in(person.open(), AGREE)
    person.browser.force_login(admin.account)
    page = unwarned.send()
    assert "Going on signs that person out" in page.text and "try the call" in page.text
    assert not Place.objects.exists() and person.get("/studies/shore/crowd/").status_code == 200
    form_in(page, AGREE).send()
    assert person.get("/studies/shore/crowd/").status_code == 403


def test_a_class_behind_one_address_gets_in_and_a_flood_does_not(study, monkeypatch):
    assert throttling.JOINS_PER_ADDRESS >= 300
    monkeypatch.setattr(throttling, "JOINS_PER_ADDRESS", 3)
    call = call_of(study, places=9)
    people = [Person(call, f"w{n}").join() for n in range(4)]
    assert [each.page.status_code for each in people] == [200, 200, 200, 429]
    assert "Try again in 15 minutes" in people[3].page.text
    assert "of 3 photos" in people[0].open().text
    people[3].browser.defaults["REMOTE_ADDR"] = "127.0.0.2"
    assert "of 3 photos" in people[3].press(AGREE).text


def test_a_wrong_link_says_so(call):
    page = Person(call).get(link_of(call)[:-3] + "/")
    assert page.status_code == 404 and "Copy the whole link" in page.text
