"""Reading the present format."""

from enum import StrEnum
from typing import Any

from scoring.core.crowd import CheckKind, Doubt
from scoring.core.records import PhotoRecord, Reading
from scoring.core.sample import FLOOR, Draw
from scoring.core.tags import NORMALIZATIONS
from scoring.errors import InputError, quoted
from scoring.read.photos.fields import tidy
from scoring.read.predictions import LARGEST_SCORE, MAX_MODELS
from scoring.read.publication import model
from scoring.read.publication.folder import (
    MAX_GRADES,
    MAX_PHOTOS,
    MAX_SETTING,
    Fields,
    Folder,
    fault,
)
from scoring.read.publication.grades import check_results, read_grades
from scoring.read.publication.model import Pool, PublishedPhoto, PublishedStudy, System
from scoring.read.text import limits
from scoring.read.text.jsontext import Number
from scoring.read.text.remarks import Remarks
from scoring.read.text.values import placed, read_name

_MAX_POSITION = 2**53


class CurrentFormat:
    """`study` has no photos until `read_contents`."""

    def __init__(self, folder: Folder) -> None:
        self.folder, head = folder, folder.document(model.STUDY_FILE)
        _check_version(head)
        counts = head.inner("counts")
        self.photos = counts.number("photos", 1, MAX_PHOTOS)
        self.pools = counts.number("pools", 0, self.photos)
        self.rankings = counts.number("rankings", 0, self.photos * limits.SYSTEMS)
        self.grades = counts.number("grades", 0, MAX_GRADES)
        with placed(head.source):
            self.study = PublishedStudy(
                name=head.get("name", str),
                settings=_settings(head.inner("settings")),
                systems=_systems(head),
                simulated_photos=head.get("simulated_photos", bool),
                pool_outdated=head.get("pool_outdated", bool),
                selection=_selection(head.inner("selection")),
                provisional=head.get("provisional", bool),
            )
        if "budget" in self.study.settings:
            for key in ("budget", "seed"):
                head.inner("settings").get(key, int)
            self.study.sampled = head.get("sampled", bool)
            self.study.sample_closed = head.get("sample_closed", bool)
        if "crowd" in head.values:
            _read_crowd(head.inner("crowd"), self.study)
        self.predictions = 0
        if "predictions" in head.values:
            self.predictions = head.number("predictions", 1, self.photos * MAX_MODELS)

    def read_contents(self) -> None:
        self._read_photos()
        self._read_rankings()
        self._read_pools()
        if self.study.grades_drawn() > self.study.settings.get("budget", 0):
            source = self.folder.source(model.POOLS_FILE)
            raise fault(source, "its drawn tags take more grades than the study’s budget")
        if self.predictions:
            self._read_predictions()
        read_grades(self.folder, self.study, self.grades)
        check_results(self.folder, self.study)

    def _read_photos(self) -> None:
        remarks = Remarks(Reading(warnings=self.study.warnings))
        for row in self.folder.lines(model.PHOTOS_FILE, self.photos):
            with placed(row.source, row.line):
                record = PhotoRecord(row.photo_id(), image_url=row.get("image", str))
                for key in model.TEXTS:
                    setattr(record, key, row.get(key, str))
                for key in model.TAG_LISTS:
                    setattr(record, key, row.tags(key))
                tidy(record, remarks)
            if record.id in self.study.photos:
                raise row.fault(f"the photo {quoted(record.id)} comes twice")
            self.study.photos[record.id] = PublishedPhoto(record)

    def _photo(self, row: Fields) -> PublishedPhoto:
        if (key := row.photo_id()) not in self.study.photos:
            raise row.fault(f"the photo {quoted(key)} is not in {model.PHOTOS_FILE}")
        return self.study.photos[key]

    def _read_rankings(self) -> None:
        names = {system.name: system.name for system in self.study.systems}
        for row in self.folder.lines(model.RANKINGS_FILE, self.rankings):
            if not (system := names.get(given := row.get("system", str))):
                raise row.fault(f"the system {quoted(given)} is not in {model.STUDY_FILE}")
            with placed(row.source, row.line):
                photo, tags = self._photo(row), row.tags("tags")
            if system in photo.rankings:
                raise row.fault(f"{quoted(system)} ranks photo {quoted(photo.record.id)} twice")
            photo.rankings[system] = tags

    def _read_pools(self) -> None:
        for row in self.folder.lines(model.POOLS_FILE, self.pools):
            with placed(row.source, row.line):
                photo = self._photo(row)
                pool = Pool(
                    rankings=[row.as_tags("rankings", tags) for tags in row.get("rankings", list)],
                    retired=row.tags("retired"),
                    overlap=row.number("overlap", 1, self.study.settings["overlap"]),
                    position=row.number("queue_position", 0, _MAX_POSITION),
                )
            if photo.pool:
                raise row.fault(f"the photo {quoted(photo.record.id)} comes twice")
            if both := set(pool.retired).intersection(pool.tags):
                raise row.fault(f"the tag {quoted(min(both))} is both pooled and retired")
            if "draw" in row.values:
                with placed(row.source, row.line):
                    pool.draw = _draw(row.inner("draw"), {*pool.tags, *pool.retired})
            photo.pool = pool
        pooled = [system for system in self.study.systems if system.pooled]
        for key, photo in self.study.photos.items():
            for system in pooled:
                ranking = self.study.cut(photo, system)
                if ranking and not (photo.pool and ranking in photo.pool.rankings):
                    raise fault(
                        self.folder.source(model.RANKINGS_FILE),
                        f"{quoted(system.name)} is said to be pooled, but its ranking of photo "
                        f"{quoted(key)} is not in {model.POOLS_FILE}",
                    )

    def _read_predictions(self) -> None:
        models: dict[str, str] = {}
        for row in self.folder.lines(model.PREDICTIONS_FILE, self.predictions):
            with placed(row.source, row.line):
                photo, name = self._photo(row), read_name(row.get("model", str))
                scores = _numbers(row.inner("scores"))
            if (name := models.setdefault(name, name)) in photo.predictions:
                raise row.fault(f"{quoted(name)} scores photo {quoted(photo.record.id)} twice")
            if len(models) > MAX_MODELS:
                raise row.fault(f"there are more than the limit of {MAX_MODELS} models")
            photo.predictions[name] = scores


def _draw(fields: Fields, pooled: set[str]) -> Draw:
    draw = Draw(_numbers(fields.inner("chances")), fields.tags("drawn"), fields.tags("known"))
    if not all(FLOOR <= chance <= 1 for chance in draw.chances.values()):
        raise fields.fault(f"a chance is not between {FLOOR} and 1")
    certain = {tag for tag, chance in draw.chances.items() if chance == 1}
    if not set(draw.known) <= certain <= set(draw.drawn) <= draw.chances.keys() <= pooled:
        raise fields.fault("the drawn tags, their chances and the pool do not agree")
    return Draw(draw.chances, sorted(set(draw.drawn)), sorted(set(draw.known)))


def _read_crowd(crowd: Fields, study: PublishedStudy) -> None:
    def words(fields: Fields, key: str, known: type[StrEnum]) -> list[str]:
        if unknown := set(fields.texts(key)).difference(known):
            raise fields.fault(f"{quoted(min(unknown))} is not one of {', '.join(known)}")
        return fields.texts(key)

    workers = crowd.inner("workers")
    study.workers = {name: words(workers, name, Doubt) for name in workers.values}
    study.check_kinds = words(crowd, "check_kinds", CheckKind)
    study.workers_deleted = crowd.number("workers_deleted", 0, MAX_GRADES)


def _check_version(head: Fields) -> None:
    version = head.get(model.VERSION_KEY, int)
    if version > model.VERSION:
        raise InputError(
            f"this publication has format {quoted(str(version))}, and this Tagpool reads formats "
            f"up to {model.VERSION}. Upgrade Tagpool, and import it again.",
            file=head.folder.name,
        )
    head.number(model.VERSION_KEY, 2, model.VERSION)


def _settings(settings: Fields) -> dict[str, Any]:
    """Only those that reading depends on are checked for more than broken characters."""
    settings.number("depth", 1, MAX_SETTING)
    settings.number("overlap", 1, MAX_SETTING)
    settings.choice("normalize", ("", *NORMALIZATIONS))
    settings.choice("own_tags", ("keep", "drop"))
    for key, value in settings.values.items():
        if isinstance(value, str):
            settings.checked(quoted(key), value, str)
    return settings.values


def _selection(selection: Fields) -> dict[str, Any]:
    return {
        "split": selection.get("split", str),
        "topic": selection.get("topic", str),
        "systems": selection.texts("systems"),
        "unjudged": selection.choice("unjudged", ("skip", "not-good")),
    }


def _systems(head: Fields) -> list[System]:
    entries = head.get("systems", list)
    if not 1 <= len(entries) <= limits.SYSTEMS:
        raise head.fault(f"it lists {len(entries):,} systems, not 1 to {limits.SYSTEMS}")
    systems: dict[str, System] = {}
    for entry in entries:
        fields = Fields(entry, head.folder, head.source)
        if (name := read_name(fields.get("name", str))) in systems:
            raise head.fault(f"the system {quoted(name)} comes twice")
        provenance = _provenance(fields.inner("provenance"))
        systems[name] = System(name, fields.get("pooled", bool), provenance)
    return list(systems.values())


def _provenance(provenance: Fields) -> dict[str, Any]:
    if "strategy" in provenance.values:
        provenance.get("corpus", str)
        provenance.get("once_per_owner", bool)
    for key in provenance.values:
        provenance.checked("a name in provenance", key, str)
        if key == "parameters":
            _numbers(provenance.inner(key))
        else:
            provenance.get(key, bool if key == "once_per_owner" else str)
    return provenance.values


def _numbers(fields: Fields) -> dict[str, float]:
    for name, value in fields.values.items():
        fields.checked("a name", name, str)
        # Put this way round, NaN is refused too.
        if type(value) not in (int, float, Number) or not abs(float(str(value))) <= LARGEST_SCORE:
            raise fields.fault(f"the value for {quoted(name)} is not a number")
    return {name: float(value) for name, value in fields.values.items()}
