"""Letting a model look at a study's images, and who may choose the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from django.conf import settings
from django.core.files.storage import default_storage

from judging.db.changes import reading_whole, refresh_whole
from judging.jobs.operations import Work
from judging.models import Member, Study
from judging.people.access import NotAllowed
from judging.systems.options import PredictOptions, RecommendOptions
from scoring.core.records import PhotoRecord
from scoring.errors import InputError, quoted
from scoring.systems.images.choices import SHORT_LIST

if TYPE_CHECKING:
    from scoring.systems.images.features import Extractor


def admit_models(member: Member, options: RecommendOptions | PredictOptions) -> None:
    """Any other name would have the server download what it is told to, or look into a folder."""
    others = [model for model in options.models if model not in SHORT_LIST]
    if others and not member.is_site_admin:
        raise NotAllowed(
            f"Only a site admin can use the model {quoted(others[0])}. "
            f"Choose among {', '.join(SHORT_LIST)}."
        )


def extractor_for(work: Work[Any]) -> "Extractor":
    from scoring.systems.images.features import Extractor

    return Extractor(settings.DATA_DIR / "features", work.options.device, work.progress, _open)


def _open(name: Path) -> IO[bytes]:
    return default_storage.open(name.as_posix())


@contextmanager
def unchanged_photos(study: Study) -> Iterator[list[PhotoRecord]]:
    """The photos, for work that may take hours. It is refused at its end if they have changed.

    Other changes do no harm, and `study` is brought up to date with them.
    """
    before = _state(study)
    yield before[0]
    if _state(study) != before:
        raise InputError(
            "The study’s photos or settings changed meanwhile. Nothing was stored. Start again: "
            "the images’ features were kept, so it will be quick."
        )


def _state(study: Study) -> tuple[list[PhotoRecord], int, str]:
    """A photo's `image_path` is the name of its display copy in storage."""
    refresh_whole(study)
    columns = ("key", "image", "image_url", "tags", "gold_tags", "split")
    with reading_whole(study):
        photos = [
            PhotoRecord(
                key,
                image_path=Path(image) if image else None,
                image_url=None if image else url,
                tags=tags,
                gold_tags=gold_tags,
                split=split,
            )
            for key, image, url, tags, gold_tags, split in (
                study.photos.order_by("pk").values_list(*columns)
            )
        ]
    return photos, study.depth, study.normalize
