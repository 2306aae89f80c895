"""Matching the photo ids in a file with a study's."""

from collections.abc import Collection

from judging.models import Study
from scoring.errors import InputError, no_shared_photo


def photo_numbers(study: Study, importing: str) -> dict[str, int]:
    """Each photo's primary key by its id. `importing` is what needs them, such as "runs"."""
    numbers: dict[str, int] = dict(study.photos.order_by("pk").values_list("key", "pk"))
    if not numbers:
        raise InputError(
            f"The study has no photos yet. Import its photos first, then the {importing}."
        )
    return numbers


def require_shared_photo(source: str, ids: Collection[str], known: Collection[str]) -> None:
    if not any(key in known for key in ids):
        sentence = no_shared_photo(source, next(iter(ids), ""), "the study", next(iter(known)))
        raise InputError(f"{sentence} Nothing was imported.")
