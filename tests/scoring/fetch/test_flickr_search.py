import json
import re

import pytest

from scoring.errors import InputError
from scoring.fetch.flickr import fetch_flickr, licence_ids

KEY = "0123456789abcdef0123456789abcdef"

pytestmark = pytest.mark.usefixtures("waits")


@pytest.fixture
def recorded(reference):
    return lambda name: next((reference / "flickr-api").rglob(f"*{name}*")).read_bytes()


def fetch(server, answers, topics=("botany",), per_topic=500, licences="all", **options):
    server.answers["/rest"] = answers
    options.update(
        key=KEY, per_topic=per_topic, licences=licence_ids(licences), api_url=f"{server.url}/rest"
    )
    return fetch_flickr(topics, **options)


def page(*photos, pages="99", **stated):
    found = {"pages": pages, **stated, "photo": [{"license": 4} | photo for photo in photos]}
    return json.dumps({"stat": "ok", "photos": found}).encode()


def test_overlapping_pages_give_each_photo_once_and_repeated_pages_end_the_search(
    server, recorded, waits
):
    pages = [recorded("botany.page1"), recorded("botany.page2")]
    ids = [found.decode() for found in re.findall(rb'<photo id="(\d+)"', b"".join(pages))]
    result = fetch(server, pages)
    assert len(set(ids)) < len(ids)
    assert [photo.id for photo in result.records] == list(dict.fromkeys(ids))
    assert {photo.topic for photo in result.records} == {"botany"}
    assert result.records[0].image_url.endswith("53669978526_5f6c3888bb_b.jpg")
    assert [request.query["page"] for request in server.requests] == [*"12334455"]
    assert waits == [1] * 7
    assert result.warnings == ['"botany" gave 199 of 500 photos: Flickr has no more.']


def test_the_request_and_the_licence_filter(server, recorded):
    body = recorded("botany.page1")
    wanted = re.findall(r'<photo id="(\d+)"[^>]* license="[25]"', body.decode())
    result = fetch(server, [body], ["new york"], licences="2, CC BY-SA 2.0")
    assert [photo.id for photo in result.records] == wanted
    assert wanted
    assert any("another licence" in warning for warning in result.warnings)
    request = server.requests[0]
    expected = {
        "api_key": KEY,
        "tags": "new york",
        "license": "2,5",
        "per_page": "500",
        "media": "photos",
    }
    assert request.query.items() >= expected.items()


def test_stops_when_it_has_enough(server, recorded):
    result = fetch(server, [recorded("sunset")], ["sunset"], per_topic=3, in_text=True)
    assert (len(result.records), result.warnings) == (3, [])
    assert [request.query["text"] for request in server.requests] == ["sunset"]


def test_never_asks_past_4000_results(server):
    result = fetch(server, [page({"id": number}) for number in range(20)], per_topic=5000)
    assert len(server.requests) == 8
    assert "at most 4,000" in result.warnings[0]


@pytest.mark.parametrize(("wanted", "found", "calls"), [(3000, 3000, 12), (5000, 4000, 16)])
def test_pages_of_250(server, wanted, found, calls):
    pages = [
        page(*({"id": 250 * number + n} for n in range(250)), perpage=250) for number in range(20)
    ]
    assert len(fetch(server, pages, per_topic=wanted).records) == found
    assert len(server.requests) == calls


@pytest.mark.parametrize("hiccup", [page(pages=0), page({"id": 1})], ids=["empty", "repeated"])
@pytest.mark.parametrize(("times", "ids"), [(1, "123"), (2, "13")])
def test_one_bad_page_does_not_end_the_search(server, hiccup, times, ids):
    first, second, third = (page({"id": number}, pages=3) for number in (1, 2, 3))
    answers = [first, hiccup, second if times == 1 else hiccup, third]
    assert [photo.id for photo in fetch(server, answers).records] == list(ids)
    assert len(server.requests) == 4


def test_a_topic_with_no_photos(server):
    result = fetch(server, [page(pages=0)])
    assert result.warnings == ['"botany" gave 0 of 500 photos: Flickr has no more.']
    assert len(server.requests) == 2


def test_videos_unusable_results_and_photos_of_an_earlier_topic_are_left_out(server):
    first = page(
        {"id": 1}, {"id": "2", "media": "video"}, {"id": 3, "url_l": "javascript:x"}, pages=1
    )
    result = fetch(server, [first, page({"id": "1"}, {"id": 4}, pages="1")], ["sea", "sun"])
    assert [(photo.id, photo.topic) for photo in result.records] == [("1", "sea"), ("4", "sun")]
    told = " ".join(result.warnings + result.notes)
    assert all(
        text in told for text in ('Videos, left out (1): "2"', 'photo "3"', "several topics")
    )


def test_a_passing_error_is_retried(server, recorded):
    result = fetch(
        server, [recorded("error.201"), 502, b"<html>", recorded("sunset")], per_topic=10
    )
    assert (len(result.records), result.failure) == (10, None)


def test_a_wrong_key_ends_the_search_at_once(server, recorded):
    result = fetch(server, [recorded("error.100")], ["sea", "sun"])
    assert re.search("100 Invalid API Key.*Check the API key", result.failure)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        json.dumps({"stat": "fail", "code": 100, "message": f"Bad key {KEY}"}).encode(),
        json.dumps({"stat": "fail", "code": 201, "message": "x" * 180 + KEY}).encode(),
        lambda request: request.answer(200, f"Cannot serve {request.path}".encode()),
        lambda request: request.answer(302, b"", {"Location": request.path}),
        lambda request: request.wfile.write(request.path.encode()),
        500,
    ],
    ids=range(6),
)
def test_the_key_stays_out_of_messages_even_if_the_server_echoes_it(server, answer):
    result = fetch(server, [answer])
    assert result.failure
    assert KEY[:8] not in repr(result)


def test_licences_by_id_and_by_name():
    assert licence_ids("cc-by,cc0,10") == ["4", "9", "10", "11"]
    assert licence_ids("CC-BY-NC-4.0") == ["14"]
    assert licence_ids(None) == [str(number) for number in range(1, 17)]
    with pytest.raises(InputError, match='"17" is not a Flickr licence'):
        licence_ids("4,17")
