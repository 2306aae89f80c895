"""Pairing a table's photos with image files that come in an earlier or a later import."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from scoring.core.ids import PathIndex, name_of
from scoring.core.records import PhotoRecord
from scoring.errors import InputError, quoted, some

#: A stored photo's columns, and a study's photos by id.
Row = dict[str, Any]
Known = Mapping[str, Row]
#: What only a table or the like can have said of a photo.
DESCRIBED = ("title", "description", "owner", "tags", "gold_tags", "topic", "image_url")
#: How the reader's note on images without a table begins. It knows nothing of the study's photos.
READ_AS_PHOTOS = "Images read as photos"


@dataclass
class Pairing:
    records: list[PhotoRecord] = field(default_factory=list)
    #: The photos that get a file which does not bear their id.
    by_name: list[str] = field(default_factory=list)
    #: By a record's id: the photo that has so far been nothing but the image that it names.
    takes_over: dict[str, str] = field(default_factory=dict)

    def notes(self, of_reader: list[str]) -> list[str]:
        """The reader's notes, put right, and then its own."""
        as_photos = []
        if given := set(self.by_name):
            of_reader = [note for note in of_reader if not note.startswith(READ_AS_PHOTOS)]
            as_photos = [r.id for r in self.records if r.only_image and r.id not in given]
        cases = {
            f"{READ_AS_PHOTOS}, with their file's name or path as id": as_photos,
            "Images given to the photos that name their files": self.by_name,
            "Photos whose images were imported earlier": list(self.takes_over),
        }
        own = [f"{case}: {len(ids):,} ({some(ids)})." for case, ids in cases.items() if ids]
        return [*of_reader, *own]


def has_own_file(row: Row) -> bool:
    return bool(row["image"]) and not row["image_url"]


def pair_images(records: list[PhotoRecord], known: Known, graded: Collection[int]) -> Pairing:
    """`graded` holds the primary keys of the photos with grades, whose ids never change."""
    pairing = Pairing(records)
    if known:
        _give_images_to_photos(pairing, known)
        _find_earlier_images(pairing, known, graded)
    return pairing


def _index(rows: Iterable[Row]) -> PathIndex:
    index = PathIndex()
    for row in rows:
        names = [row["image_name"]] if row["image_name"] else [row["key"], row["image_url"]]
        for name in filter(None, names):
            index.add(row["key"], name)
    return index


def _give_images_to_photos(pairing: Pairing, known: Known) -> None:
    if not any(record.only_image for record in pairing.records):
        return
    everyone = _index(known.values())
    lacking = _index(row for row in known.values() if not has_own_file(row))
    by_id: dict[str, PhotoRecord] = {}
    for record in pairing.records:
        keys = _photos_for(record, known, everyone, lacking) if record.only_image else []
        for key in keys or [record.id]:
            if other := by_id.get(key):
                raise InputError(
                    f"{other.place} and {record.place} would both be the photo {quoted(key)}. "
                    "Give a table that names each photo’s image. Nothing was imported."
                )
            if key != record.id:
                pairing.by_name.append(key)
            # The name that the table gave stays.
            name = known[key]["image_name"] if keys else None
            by_id[key] = replace(record, id=key, image_name=name or record.image_name)
    pairing.records = list(by_id.values())


def _photos_for(
    image: PhotoRecord, known: Known, everyone: PathIndex, lacking: PathIndex
) -> list[str]:
    """Those whose image this is. If there are none, its own id stands."""
    path = image.image_name or image.id
    keys = everyone.find(path)
    if not keys:
        # A repaired copy may lie in another folder, or be of another format.
        keys = everyone.find(name_of(path))
        is_clear = len(keys) == 1 and image.id not in known and not has_own_file(known[keys[0]])
        return keys if is_clear else []
    for choice in (keys, lacking.find(path)):
        if len({known[key]["image_name"] or key for key in choice}) == 1:
            return choice
    if image.id in known:
        return []
    raise InputError(
        f"{quoted(path)} could be the image of any of {some(keys)}. Put it in its folder, in a "
        "zip, or give a table that names each photo’s image. Nothing was imported."
    )


def _find_earlier_images(pairing: Pairing, known: Known, graded: Collection[int]) -> None:
    listed = {record.id for record in pairing.records}
    mere_images = _index(
        row
        for key, row in known.items()
        if key not in listed and row["id"] not in graded and _is_mere_image(row)
    )
    kept, claims = set(), defaultdict(list)
    for record in pairing.records:
        if record.image_path and record.image_path.is_file():
            continue
        name = record.image_name or record.id
        if old := known.get(record.id):
            if has_own_file(old) and name_of(old["image_name"] or old["key"]) == name_of(name):
                kept.add(record.id)
        elif len(found := mere_images.find(name)) == 1:
            claims[found[0]].append(record.id)
    # A wrong picture is worse than none, so one that two photos name goes to neither.
    pairing.takes_over = {ids[0]: key for key, ids in claims.items() if len(ids) == 1}
    kept.update(pairing.takes_over)
    pairing.records = [
        replace(record, image_path=None) if record.id in kept else record
        for record in pairing.records
    ]


def _is_mere_image(row: Row) -> bool:
    return has_own_file(row) and not any(row[name] for name in DESCRIBED)
