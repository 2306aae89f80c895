"""What a publication says in place of names, and what it keeps back."""

import math
import re
from collections.abc import Collection
from operator import attrgetter
from urllib.parse import parse_qsl, urlsplit

from scoring.errors import counted, some
from scoring.read.publication.model import STUDY_FILE, PublishedStudy

_WITHHELD = "[…]"
_CONTACT = r"(?:[A-Za-z]+://|www\.)\S*[^\s.,;:!?)]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_SECRET_PARAMETER = re.compile(r"token|sig|key|secret|auth|credential|passw", re.IGNORECASE)


def use_pseudonyms(study: PublishedStudy) -> dict[str, str]:
    """Put them in the grades, and return them by name.

    They are numbered by first grade. A study that came from a publication keeps its numbers.
    """
    first: dict[str, float] = {}
    for grade in study.grades():
        name, time = grade.assessor or "", grade.judged_at.timestamp() if grade.judged_at else 0
        first[name] = min(time, first.get(name, time))
    ordered = sorted(first, key=lambda name: (first[name], number_in(name)))
    names = {name: f"assessor-{number}" for number, name in enumerate(ordered, 1)}
    # Times of day would tell colleagues who is who, and so would rows in the order of the real
    # names.
    for grade in study.grades():
        grade.assessor, grade.judged_at = names[grade.assessor or ""], None
    for photo in study.photos.values():
        photo.grades.sort(key=attrgetter("tag", "adjudication", "assessor"))
    study.workers = {names[name]: study.workers[name] for name in ordered if name in study.workers}
    return names


def number_in(name: str) -> float:
    """A pseudonym's number. Any other name sorts after all of those."""
    match = re.fullmatch(r"assessor-([0-9]+)", name)
    return int(match[1]) if match else math.inf


def withhold_contacts(study: PublishedStudy, names: Collection[str]) -> None:
    """Take links, e-mail addresses and these people's names out of the instructions."""
    # The "de" of "de Vries" and the "Judge" of "Judge 2" are ordinary words.
    personal = (name for name in names if not any(map(str.isdigit, name)))
    words = {word for name in personal for word in name.split() if word[0].isupper()}
    longest_first = sorted({*names, *words}, key=len, reverse=True)
    patterns = [_CONTACT, *(rf"(?<!\w){re.escape(name)}(?!\w)" for name in longest_first)]
    text, found = re.subn("|".join(patterns), _WITHHELD, study.settings["instructions"])
    study.settings["instructions"] = text
    if found:
        study.warnings.append(
            f"In the instructions, {_WITHHELD} stands for "
            f"{counted(found, 'name, link or address', 'names, links or addresses')}. "
            f"Read them in {STUDY_FILE} before you publish."
        )


def withhold_secrets(study: PublishedStudy) -> None:
    """Leave out the web addresses that carry a password or a signature."""
    changed: dict[str, None] = {}
    for key, photo in study.photos.items():
        for field in ("image_url", "page_url"):
            if _holds_secret(getattr(photo.record, field) or ""):
                setattr(photo.record, field, "")
                changed[key] = None
    if changed:
        study.warnings.append(
            f"Left out an address of {counted(len(changed), 'photo')}, since it holds a password, "
            f"token or signature: {some(changed)}."
        )


def _holds_secret(address: str) -> bool:
    parts = urlsplit(address)
    names = (name for name, _ in parse_qsl(parts.query))
    return "@" in parts.netloc or any(map(_SECRET_PARAMETER.search, names))
