"""What a photo's fields may hold, whichever source gives them.

Errors raised here have no place yet.
"""

import re
from urllib.parse import urlsplit

from scoring.core.records import PhotoRecord
from scoring.core.tags import clean
from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.remarks import Remarks

URL_CHARACTERS = 2000

_MOST = {
    "title": 2000,
    "owner": 200,
    "licence": 200,
    "topic": 200,
    "split": 50,
    "description": limits.LINE_CHARACTERS,
}
_BROKEN = re.compile("[\0\ud800-\udfff]")


def web_address(text: str, field: str) -> str:
    """`text` if it is an http(s) address, which a page can safely link to or load."""
    try:
        parts = urlsplit(text)
        # Browsers read a backslash as a slash, and so would see another host. Reading the port
        # checks it.
        sound = (
            parts.scheme in ("http", "https")
            and parts.hostname
            and not re.search(r"[\\ ]", parts.netloc)
        )
        sound = sound and parts.port != 0 and text.isprintable()
    except ValueError:
        sound = False
    if not sound:
        raise InputError(
            f"{field} is {quoted(text)}, not a web address. "
            "Give one that starts with https:// or http://."
        )
    if len(text) > URL_CHARACTERS:
        raise InputError(
            f"{field} has {len(text):,} characters, and the limit is {URL_CHARACTERS:,}. "
            "Shorten it."
        )
    return parts.scheme + text[len(parts.scheme) :].replace(" ", "%20")


def tidy(photo: PhotoRecord, remarks: Remarks) -> PhotoRecord:
    """Checks the addresses and the text fields, and puts each but the description on one line."""
    for field, most in _MOST.items():
        if not (text := getattr(photo, field)):
            continue
        if len(text) > most:
            raise InputError(
                f"{field} has {len(text):,} characters, and the limit is {most:,}. Shorten it."
            )
        if not text.isprintable() and _BROKEN.search(text):
            remarks.warn("Photos whose text holds broken characters, now shown as \ufffd", photo.id)
            text = _BROKEN.sub("\ufffd", text)
        text = re.sub(r"\r\n?", "\n", text) if field == "description" else " ".join(text.split())
        setattr(photo, field, clean(text))
    if photo.split and photo.split.lower() in ("train", "test"):
        photo.split = photo.split.lower()
    if photo.image_url:
        photo.image_url = web_address(photo.image_url, "image")
    if photo.page_url:
        photo.page_url = web_address(photo.page_url, "page_url")
    return photo
