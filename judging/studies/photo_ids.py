"""Matching the photo ids in a file with a study's."""

from collections.abc import Collection

from judging.jobs.summary import Summary
from judging.models import Study
from scoring.core.ids import match_ids
from scoring.errors import InputError, no_shared_photo


class StudyPhotos:
    def __init__(self, study: Study, importing: str) -> None:
        """`importing` is what needs the photos, such as "runs"."""
        rows = list(study.photos.order_by("pk").values_list("key", "pk", "image_name", "image_url"))
        if not rows:
            raise InputError(
                f"The study has no photos yet. Import its photos first, then the {importing}."
            )
        #: Each photo's primary key by its id.
        self.numbers: dict[str, int] = {key: pk for key, pk, _, _ in rows}
        self._images = {key: name or url for key, _, name, url in rows}

    def spellings(self, source: str, ids: Collection[str], summary: Summary) -> dict[str, str]:
        """From those of the file's `ids` that name a photo by its image or path, to its own id.

        A file that shares no photo with the study is refused. Remarks go into the summary.
        """
        matched = match_ids(ids, self.numbers, images=self._images, file=source)
        if not matched.renamed and self.numbers.keys().isdisjoint(ids):
            examples = next(iter(ids), ""), next(iter(self.numbers))
            sentence = no_shared_photo(source, examples[0], "the study", examples[1])
            raise InputError(f"{sentence} Nothing was imported.")
        summary.remark(matched.notes, matched.warnings)
        return matched.renamed
