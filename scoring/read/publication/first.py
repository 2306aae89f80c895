"""Reading format 1: the first release's zips, which were not made for import.

Their settings are known only from the sentences of the methods paragraph. Those are written out
here as that release had them, whatever reports say today.
"""

import re
from collections import Counter
from typing import Any

from scoring.core.records import PhotoRecord, Reading
from scoring.errors import counted, quoted, some
from scoring.read.photos.fields import tidy
from scoring.read.publication.folder import MAX_PHOTOS, MAX_SETTING, Folder, fault
from scoring.read.publication.grades import check_results, labels, pool_rows, read_grades
from scoring.read.publication.model import CREDITS, Pool, PublishedPhoto, PublishedStudy, System
from scoring.read.runs import read_runs
from scoring.read.tables.opening import open_table
from scoring.read.text import limits
from scoring.read.text.remarks import Remarks
from scoring.read.text.values import placed, read_id

_NORMALIZED = {
    "hashtag": "Tags were matched after dropping a leading # and folding case.",
    "flickr": "Tags were matched after lower-casing and keeping only letters and digits.",
}
_DROPPED = "A photo’s own tags were removed from each ranking."
_UNPOOLED = "Not pooled yet:"
_OVERLAP = r"The design called for (\d{1,2}) assessors? per tag(?: on (\d{1,2})% of the photos)?"
_SHOWN = r"Each photo was shown (?:without context|with its context \(([^()]*)\))"
_SHOWN_NAMES = {"own tags": "tags", "owner’s name": "owner", "a link to its page": "page_url"}


class FirstFormat:
    """`study` has no photos until `read_contents`."""

    def __init__(self, folder: Folder) -> None:
        self.folder, report = folder, folder.document("report.json")
        self.photos = report.number("total_photos", 1, MAX_PHOTOS)
        self.scored = report.number("photos", 1, self.photos)
        self.all_pooled = not any(text.startswith(_UNPOOLED) for text in report.texts("warnings"))
        names = list(report.get("systems", dict))
        if not 1 <= len(names) <= limits.SYSTEMS:
            raise report.fault(f"it lists {len(names):,} systems, not 1 to {limits.SYSTEMS}")
        settings = _settings(report.get("methods", str))
        settings["depth"] = report.number("depth", 1, MAX_SETTING)
        settings["economy"] = report.get("economy", bool)
        self.study = PublishedStudy(
            name=report.get("study", str),
            settings=settings,
            systems=[System(name, pooled=True, provenance={}) for name in names],
            simulated_photos=report.inner("sources").get("simulated_photos", bool),
            pool_outdated=False,
            selection={
                "split": report.checked("split", report.values.get("split") or "", str),
                "topic": "",
                "systems": names,
                "unjudged": report.choice("unjudged", ("skip", "not-good")),
            },
            provisional=report.get("provisional", bool),
            version=1,
            warnings=_lacks(settings),
        )

    def read_contents(self) -> None:
        self._read_credits()
        self._read_runs()
        self._read_pools()
        read_grades(self.folder, self.study, None)
        check_results(self.folder, self.study)
        self._leave_out_unranked()
        self._infer_overlap()

    def _read_credits(self) -> None:
        source, columns = self.folder.source("credits.csv"), ("photo_id", *CREDITS)
        remarks = Remarks(Reading(warnings=self.study.warnings))
        for row in open_table(source, dict.fromkeys(columns, ()), required=columns).rows():
            with placed(source, row.line):
                record = PhotoRecord(read_id(row["photo_id"]))
            for column in CREDITS:
                setattr(record, column, row[column])
            with placed(source, row.line):
                tidy(record, remarks)
            if record.id in self.study.photos:
                raise fault(source, f"the photo {quoted(record.id)} comes twice", row.line)
            self.study.photos[record.id] = PublishedPhoto(record)
        if len(self.study.photos) != self.photos:
            raise fault(source, f"it should hold {counted(self.photos, 'photo')}")

    def _read_runs(self) -> None:
        missing = {system.name for system in self.study.systems}
        for path in sorted(self.folder.path.glob("runs/[!.]*.run")):
            source = self.folder.source(f"runs/{path.name}")
            run = read_runs(source.path, name=source.name)[0]
            if run.name not in missing:
                raise fault(source, f"report.json has no place for a system {quoted(run.name)}")
            missing.remove(run.name)
            if len(run) != self.scored or not all(key in self.study.photos for key in run):
                raise fault(source, f"it should rank {self.scored:,} of the photos in credits.csv")
            for key, tags in run.items():
                self.study.photos[key].rankings[run.name] = list(tags)
        if missing:
            raise fault(self.folder.source("report.json"), f"{some(sorted(missing))} has no run")
        if sum(bool(photo.rankings) for photo in self.study.photos.values()) != self.scored:
            raise fault(self.folder.source("report.json"), "its runs rank different photos")

    def _read_pools(self) -> None:
        """pool.csv has the tags of all systems, also unpublished ones. Those that were retired
        before are only in the qrels.
        """
        pooled: dict[str, set[str]] = {key: set() for key in self.study.photos}
        source = self.folder.source("pool.csv")
        for line, key, tag, _, _ in pool_rows(source):
            with placed(source, line):
                pooled.get(key, set()).add(self.folder.read_tag(tag))
        for system in self.study.systems:
            system.pooled = all(
                pooled[key].issuperset(self.study.cut(photo, system))
                for key, photo in self.study.photos.items()
            )
            if self.all_pooled and not system.pooled:
                raise fault(source, f"it lacks tags that {quoted(system.name)} proposes")
        for key, tag, _ in labels(self.folder.source("qrels.txt")):
            pooled.get(key, set()).add(tag)
        for key, photo in self.study.photos.items():
            photo.pool = Pool(rankings=[], retired=list(pooled[key]), overlap=1, position=None)
        self.study.pool_again()

    def _leave_out_unranked(self) -> None:
        """Every system would score 0 on them."""
        unranked = [key for key, photo in self.study.photos.items() if not photo.rankings]
        grades = sum(len(self.study.photos.pop(key).grades) for key in unranked)
        if unranked:
            self.study.warnings.append(
                f"Left out {len(unranked):,} of {counted(self.photos, 'photo')}, with "
                f"{counted(grades, 'grade')}: they were not fully judged, so the zip has no "
                "rankings for them. The rest are not a fair sample of the study, though the new "
                "report will not call itself provisional for that."
            )

    def _infer_overlap(self) -> None:
        overlap, share = self.study.settings["overlap"], self.study.settings["overlap_share"]
        for photo in self.study.photos.values():
            counting = (g for g in photo.grades if not g.excluded and not g.adjudication)
            votes = Counter(grade.tag for grade in counting if not grade.late)
            if photo.pool and (share == 100 or max(votes.values(), default=0) > 1):
                photo.pool.overlap = overlap


def _settings(methods: str) -> dict[str, Any]:
    design = re.search(_OVERLAP, methods)
    settings: dict[str, Any] = {
        "normalize": next((name for name, text in _NORMALIZED.items() if text in methods), ""),
        "own_tags": "drop" if _DROPPED in methods else "keep",
        "overlap": int(design[1]) if design else 1,
        "overlap_share": int(design[2]) if design and design[2] else 100,
    }
    if shown := re.search(_SHOWN, methods):
        names = re.split(", | and ", shown[1]) if shown[1] else []
        settings["shown_fields"] = [_SHOWN_NAMES.get(name, name) for name in names]
    return settings


def _lacks(settings: dict[str, Any]) -> list[str]:
    found = [
        "This zip is from Tagpool’s first release. It lacks the photos’ own and gold tags, "
        "descriptions and image addresses, the ranks below the pool depth, how built-in runs were "
        "made and tuned, the instructions and the order of the queue. So the report has the same "
        "human scores, but no exact match and no tag classes until you import the photos’ tags."
    ]
    if settings["own_tags"] == "drop":
        found.append(
            "The study drops photos’ own tags from the runs. Import those tags before you add a "
            "system, or it alone will score with them."
        )
    if settings["overlap_share"] < 100:
        found.append(
            "The zip does not say which photos were to get several assessors. "
            "They are taken to be those that have several."
        )
    return found
