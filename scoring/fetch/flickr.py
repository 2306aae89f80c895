"""Collects candidate photos by topic through Flickr's search."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from urllib.parse import quote_plus, urlencode

from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError, counted, quoted
from scoring.fetch.client import Client, FetchError, Unavailable
from scoring.read.photos.fields import web_address
from scoring.read.photos.flickr import SIZES, children, entries, failure, flickr_photos, text
from scoring.read.photos.licences import LICENCES
from scoring.read.photos.responses import XML_BYTES, Response, parse_response
from scoring.read.text.remarks import Remarks
from scoring.support.progress import Progress, silent

API_URL = "https://api.flickr.com/services/rest/"
#: What is asked for. Flickr may give less, and says so in its answer.
PAGE_SIZE = 500
#: Past this many results, Flickr repeats its pages.
SEARCH_DEPTH = 4000
CALLS_AN_HOUR = 3600
#: Flickr sends an empty or repeated page now and then. This many in a row end a search.
BARREN_PAGES = 3

_EXTRAS = ",".join(
    ("description", "license", "owner_name", "tags", "media", "path_alias", "date_upload", *SIZES)
)
#: Flickr's codes for a service that is down for the moment.
_PASSING_ERRORS = ("0", "10", "105", "201")
_INVALID_KEY = "100"


@dataclass(slots=True)
class Collected(Reading[PhotoRecord]):
    #: Why collecting ended early, if it did. The photos up to then are kept.
    failure: str | None = None


def licence_ids(choice: str | None) -> list[str]:
    """Flickr's ids for a list such as `4,5`, `cc-by,cc0` or `all`.

    By default, all but All Rights Reserved.
    """
    if choice is None:
        return [key for key in LICENCES if key != "0"]

    def words(name: str) -> str:
        return "".join(re.findall(r"[a-z0-9]", name.lower()))

    names = {
        key: {"all", key, words(name), words(re.sub(r"\d\.0$", "", name))}
        for key, name in LICENCES.items()
    }
    names["9"].add("cc0")
    chosen: set[str] = set()
    for part in choice.split(","):
        if not (matching := {key for key in LICENCES if words(part) in names[key]}):
            raise InputError(
                f"{quoted(part.strip())} is not a Flickr licence. "
                "Give ids from 0 to 16, names such as cc-by, cc-by-sa-4.0 or cc0, or all."
            )
        chosen |= matching
    return sorted(chosen, key=int)


def fetch_flickr(
    topics: Sequence[str],
    *,
    key: str,
    per_topic: int,
    licences: Collection[str],
    in_text: bool = False,
    api_url: str = API_URL,
    progress: Progress = silent,
) -> Collected:
    """Up to `per_topic` photos for each topic, found by tag or, with `in_text`, by any text."""
    topics = list(dict.fromkeys(" ".join(topic.split()) for topic in topics))
    if not all(topic and topic.isprintable() for topic in topics):
        raise InputError(
            "A topic is empty or holds a broken character. "
            "Give a word to search for, such as sailing."
        )
    collected = Collected()
    search = _Search(web_address(api_url, "--api-url"), key, licences, in_text, Remarks(collected))
    for done, topic in enumerate(topics):
        progress("Searching Flickr", done, len(topics))
        before = len(collected.records)
        try:
            for photo in search.photos(topic, per_topic):
                collected.records.append(photo)
        except FetchError as error:
            collected.failure = (
                f"The search for {quoted(topic)} failed: {search.without_key(str(error))}"
            )
            break
        collected.notes.append(
            f"{quoted(topic)}: {counted(len(collected.records) - before, 'photo')}."
        )
    progress("Searching Flickr", len(topics), len(topics))
    search.remarks.finish()
    return collected


class _Search:
    def __init__(
        self, url: str, key: str, licences: Collection[str], in_text: bool, remarks: Remarks
    ) -> None:
        self._url, self._key, self._licences, self._in_text = url, key, licences, in_text
        self.remarks = remarks
        self._topics: dict[str, str] = {}
        self._end = ""
        # The API's address is the user's own choice, not something that a file brought in.
        self._client = Client(
            max_bytes=XML_BYTES, seconds=60, allow_private=True, interval=3600 / CALLS_AN_HOUR
        )

    def without_key(self, message: str) -> str:
        return message.replace(self._key, "[key]").replace(quote_plus(self._key), "[key]")

    def photos(self, topic: str, wanted: int) -> Iterator[PhotoRecord]:
        usable = (photo for entry in self._results(topic) for photo in self._usable(entry, topic))
        kept = 0
        for photo in islice(usable, wanted):
            kept += 1
            yield photo
        if kept < wanted:
            self.remarks.reading.warnings.append(
                f"{quoted(topic)} gave {kept:,} of {counted(wanted, 'photo')}: {self._end}."
            )

    def _results(self, topic: str) -> Iterator[Response]:
        """Each result once. `_end` then says why there are no more."""
        seen: set[str | None] = set()
        depth = barren = last_page = 0
        for page in count(1):
            response = self._page(topic, page)
            if not (new := _unseen(response, seen)):
                response = self._page(topic, page)
                new = _unseen(response, seen)
            seen.update(new)
            yield from new.values()
            barren = 0 if new else barren + 1
            depth += _stated(response, "perpage") or PAGE_SIZE
            # An empty page may claim that there are no pages at all.
            last_page = (_stated(response, "pages") if new else 0) or last_page
            if depth >= SEARCH_DEPTH:
                self._end = f"a Flickr search gives at most {SEARCH_DEPTH:,} results"
                return
            if barren == BARREN_PAGES or page >= last_page > 0 or not seen:
                self._end = "Flickr has no more"
                return

    def _usable(self, entry: Response, topic: str) -> Iterator[PhotoRecord]:
        try:
            photos = list(flickr_photos({"photo": entry}, "Flickr", self.remarks))
        except InputError as error:
            self.remarks.reading.warnings.append(
                f"Left out a result: {self.without_key(error.problem)}"
            )
            return
        for photo in photos:
            if text(entry, "license") not in self._licences:
                self.remarks.warn("Photos under another licence, left out", photo.id)
            elif self._topics.setdefault(photo.id, topic) != topic:
                self.remarks.note("Photos found for several topics, kept under the first", photo.id)
            else:
                photo.topic = topic
                yield photo

    def _page(self, topic: str, page: int) -> Response:
        query = {
            "method": "flickr.photos.search",
            "api_key": self._key,
            **({"text": topic} if self._in_text else {"tags": topic, "tag_mode": "all"}),
            "license": ",".join(self._licences),
            "media": "photos",
            # Newest first, the default, gives little but the last few people's bulk uploads.
            "sort": "relevance",
            "extras": _EXTRAS,
            "per_page": PAGE_SIZE,
            "page": page,
        }
        return self._client.get(
            self._url + ("&" if "?" in self._url else "?") + urlencode(query), self._read
        )

    def _read(self, body: bytes, final_url: str) -> Response:
        try:
            response = parse_response(body.decode("utf-8-sig", "replace")) or {}
        except InputError:
            response = {}
        if failed := failure(response):
            # Before quoting, which might shorten the key into something that would not be found.
            problem = f"Flickr answers with error {quoted(self.without_key(' '.join(failed)), 200)}"
            if failed[0] in _PASSING_ERRORS:
                raise Unavailable(problem)
            raise FetchError(
                problem + (". Check the API key." if failed[0] == _INVALID_KEY else ".")
            )
        if not children(response, "photos"):
            raise Unavailable("the answer is not a Flickr search response")
        return response


def _unseen(response: Response, seen: Collection[str | None]) -> dict[str | None, Response]:
    by_id = {text(entry, "id"): entry for entry in entries(response)}
    return {key: entry for key, entry in by_id.items() if key not in seen}


def _stated(response: Response, name: str) -> int:
    """A number that the answer gives about the search, or else 0."""
    number = text(children(response, "photos")[0], name) or ""
    return int(number[:9]) if number.isdecimal() else 0
