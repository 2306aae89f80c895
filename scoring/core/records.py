"""What the readers of photos and judgments return."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Generic, TypeVar

from scoring.core.grades import Grade

Record = TypeVar("Record")


@dataclass(slots=True)
class PhotoRecord:
    """One photo as a file gives it.

    None means that the file does not say, so an update leaves the field alone.
    """

    id: str
    #: Where it was read, for messages: `photos.csv, line 12`.
    place: str = ""
    #: A local file, which may be missing or broken, or an http(s) address; never both.
    image_path: Path | None = None
    image_url: str | None = None
    title: str | None = None
    description: str | None = None
    owner: str | None = None
    #: The owner's tags as they are matched and counted, and as they are shown where that differs
    #: (Flickr's raw form).
    tags: list[str] | None = None
    shown_tags: list[str] | None = None
    gold_tags: list[str] | None = None
    page_url: str | None = None
    licence: str | None = None
    topic: str | None = None
    split: str | None = None
    #: What the user calls a local image, such as `img/cats/1.jpg`.
    image_name: str | None = field(default=None, compare=False)
    #: An image file that no list names, whose id is made from its name.
    only_image: bool = field(default=False, compare=False)


@dataclass(slots=True)
class JudgmentRecord:
    """One grade as a file gives it.

    The fields after `assessor` travel in Tagpool's own judgments export.
    """

    photo_id: str
    tag: str
    grade: Grade
    line: int = 0
    assessor: str | None = None
    adjudication: bool = False
    excluded: bool = False
    unblinded: bool = False
    simulated: bool = False
    imported: bool = False
    late: bool = False
    judged_at: datetime | None = None
    milliseconds: int | None = None
    #: The tag was never in the photo's pool, so the grade is kept but does not count.
    unpooled: bool = False


@dataclass(slots=True)
class Reading(Generic[Record]):
    """The records of an input, with what was understood (`notes`) and what looks wrong
    (`warnings`), as sentences.
    """

    records: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
