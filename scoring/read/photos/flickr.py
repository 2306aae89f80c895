"""Photos from the responses of Flickr's `photos.getInfo` and `photos.search`."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from scoring.core.records import PhotoRecord
from scoring.core.tags import is_machine_tag, normalizer
from scoring.errors import InputError, quoted
from scoring.read.photos.fields import tidy
from scoring.read.photos.licences import licence_by_id
from scoring.read.photos.responses import Response
from scoring.read.text.jsontext import as_text
from scoring.read.text.remarks import Remarks
from scoring.read.text.values import read_id, read_tag

VIDEOS = "Videos, left out"
MACHINE_TAGS = "Machine tags, left out"

#: The sizes that a search can give addresses for: the best for judging first.
SIZES = ("url_l", "url_h", "url_c", "url_z", "url_k", "url_m", "url_o", "url_n", "url_s")
# Photos uploaded before 25 May 2010 need not exist at 1,024 pixels; all exist at 500.
_LARGE_SINCE = 1274745600

_clean_form = normalizer("flickr")


def children(parent: Any, *keys: str) -> list[Response]:
    """The objects down a path of keys, each of which may hold one or a list."""
    found = [parent]
    for key in keys:
        values = [one.get(key) for one in found]
        found = [one for value in values for one in (value if isinstance(value, list) else [value])]
        found = [one for one in found if isinstance(one, dict)]
    return found


def text(parent: Response, key: str) -> str | None:
    """An attribute's or a child's text. Flickr gives numbers as numbers or as strings, at will."""
    value = parent.get(key)
    if isinstance(value, list):
        value = value[0] if value else ""
    if isinstance(value, dict):
        value = value.get("_content", "")
    return None if value is None else as_text(value).strip()


def failure(response: Response) -> tuple[str, str] | None:
    """The code and the message of an error, which Flickr sends with HTTP 200."""
    if text(response, "stat") != "fail":
        return None
    error = next(iter(children(response, "err")), response)
    return text(error, "code") or "?", text(error, "msg") or text(error, "message") or ""


def entries(response: Response) -> list[Response]:
    return (
        children(response, "photo")
        + children(response, "photos", "photo")
        + children(response, "photoset", "photo")
    )


def flickr_photos(response: Response, place: str, remarks: Remarks) -> Iterator[PhotoRecord]:
    if failed := failure(response):
        remarks.warn(
            f"Responses that hold only Flickr's error {failed[0][:9]}, {quoted(failed[1], 100)}",
            place,
        )
    elif not entries(response):
        remarks.warn("Flickr responses without photos", place)
    for entry in entries(response):
        photo_id = read_id(text(entry, "id") or "")
        if text(entry, "media") == "video":
            remarks.warn(VIDEOS, photo_id)
            continue
        try:
            yield tidy(_photo(entry, photo_id, place, remarks), remarks)
        except InputError as error:
            raise InputError(f"in photo {quoted(photo_id)}, {error.problem}") from None


def _photo(entry: Response, photo_id: str, place: str, remarks: Remarks) -> PhotoRecord:
    owner = next(iter(children(entry, "owner")), {})
    account = text(entry, "pathalias") or text(owner, "nsid") or text(entry, "owner")
    licence = text(entry, "license")
    photo = PhotoRecord(
        photo_id,
        place,
        image_url=_image_url(entry, photo_id),
        title=text(entry, "title"),
        description=text(entry, "description"),
        owner=text(owner, "username")
        or text(entry, "ownername")
        or text(owner, "realname")
        or account,
        licence=None if licence is None else licence_by_id(licence),
    )
    if pages := [url for url in children(entry, "urls", "url") if text(url, "type") == "photopage"]:
        photo.page_url = text(pages[0], "_content")
    elif account:
        photo.page_url = f"https://www.flickr.com/photos/{_segment(account)}/{_segment(photo_id)}/"
    if isinstance(entry.get("tags"), str):
        photo.tags = list(_tags([{"_content": tag} for tag in entry["tags"].split()], remarks))
    elif "tags" in entry:
        shown = _tags(children(entry, "tags", "tag"), remarks)
        photo.tags, photo.shown_tags = list(shown), list(shown.values())
    return photo


def _tags(tags: list[Response], remarks: Remarks) -> dict[str, str]:
    """The raw form of each clean form."""
    shown: dict[str, str] = {}
    for tag in tags:
        raw = " ".join((text(tag, "raw") or "").split())
        # Flickr's own clean form is empty for a tag without a letter or digit.
        matched = text(tag, "_content") or _clean_form(raw)
        if text(tag, "machine_tag") in ("1", "true") or is_machine_tag(matched):
            remarks.note(MACHINE_TAGS, raw or matched)
        elif matched:
            shown.setdefault(read_tag(matched), read_tag(raw or matched))
    return shown


def _image_url(entry: Response, photo_id: str) -> str | None:
    if given := next(filter(None, (text(entry, size) for size in SIZES)), None):
        return given
    server, secret = text(entry, "server"), text(entry, "secret")
    if not (server and secret):
        return None
    uploaded = (text(entry, "dateuploaded") or text(entry, "dateupload") or "")[:12]
    size = "" if uploaded.isdecimal() and int(uploaded) < _LARGE_SINCE else "_b"
    return f"https://live.staticflickr.com/{_segment(server)}/{_segment(photo_id)}_{_segment(secret)}{size}.jpg"


def _segment(value: str) -> str:
    return quote(value, safe="@", errors="replace")
