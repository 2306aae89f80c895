"""A study as files: qrels and runs that any TREC scorer reads alike, the pool, and the raw
judgments.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from scoring.core.grades import GOOD, Outcome
from scoring.core.records import JudgmentRecord
from scoring.core.selection import JudgedPhoto, choose_runs, select
from scoring.core.study import StudyData
from scoring.errors import InputError, counted, quoted, some
from scoring.read.judgments import write_judgments
from scoring.read.text.spreadsheet import csv_line
from scoring.read.trec import NOTHING_POOLED, encode_photo, encode_ranking, encode_tag
from scoring.support.filenames import file_stems


@dataclass(slots=True)
class Export:
    #: Each file's text by its name, in pieces that are made as they are read, once.
    files: dict[str, Iterable[str]]
    #: What the files hold, and what they leave out or might mislead about.
    summary: str
    warnings: list[str] = field(default_factory=list)


def encoded(pieces: Iterable[str]) -> bytes:
    buffer = io.BytesIO()
    buffer.writelines(piece.encode() for piece in pieces)
    return buffer.getvalue()


def zipped(files: Mapping[str, Iterable[str] | bytes]) -> bytes:
    """Without dates, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, pieces in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(
                entry,
                pieces if isinstance(pieces, bytes) else encoded(pieces),
                zipfile.ZIP_DEFLATED,
            )
    return buffer.getvalue()


class Exporter:
    """The exports for one choice of photos and systems.

    With `unjudged`, qrels and runs hold exactly the photos that a report would average over.
    Without it, they hold every photo that has a judgment or needs none.
    """

    def __init__(
        self,
        data: StudyData,
        *,
        split: str | None = None,
        systems: Sequence[str] = (),
        unjudged: str | None = None,
    ) -> None:
        self.data, self.unjudged, self.named = data, unjudged or None, bool(systems)
        self.selection = select(data, split=split, systems=systems, need_runs=False)
        #: What the pool and the judgments cover.
        self.covered = self.selection.averaged(unjudged) if unjudged else self.selection.photos
        self.photos = [
            photo for photo in self.covered if unjudged or photo.outcomes or not any(photo.rankings)
        ]
        self.has_grades = any(photo.outcomes for photo in self.selection.photos)

    def qrels(self, *, graded: bool = False) -> Export:
        if not self.has_grades and self.unjudged != "not-good":
            raise InputError(
                "No pooled tag of these photos is judged yet, so there are no qrels. "
                "Judge some first."
            )
        self._require_photos()

        def lines() -> Iterator[str]:
            for photo in self.photos:
                name, outcomes = encode_photo(photo.photo.id), photo.outcomes
                labels = {
                    encode_tag(tag): (outcomes.get(tag) in GOOD)
                    + (graded and outcomes.get(tag) is Outcome.VERY_GOOD)
                    for tag in sorted(self._labelled(photo))
                }
                yield "".join(
                    f"{name} 0 {tag} {label}\n"
                    for tag, label in (labels or {NOTHING_POOLED: 0}).items()
                )

        tags = sum(len(self._labelled(photo)) for photo in self.photos)
        summary = (
            f"Labels for {counted(tags, 'tag')} of {self._extent(self.photos)}, "
            f"pooled to depth {self.data.depth}."
        )
        return Export({"qrels.txt": lines()}, summary, self._warnings())

    def runs(self) -> Export:
        choose_runs(self.data, ())
        photos, warnings = self.photos, self._warnings()
        if not self.has_grades and not self.unjudged:
            photos = self.selection.photos
            warnings = [
                "Nothing is judged yet, so the runs hold all photos, "
                "and there are no qrels to go with them."
            ]
        elif not photos:
            self._require_photos()

        def lines(index: int, system: str) -> Iterator[str]:
            for photo in photos:
                name, tags = encode_photo(photo.photo.id), encode_ranking(photo.rankings[index])
                yield "".join(
                    f"{name} Q0 {tag} {rank} {len(tags) + 1 - rank} {system}\n"
                    for rank, tag in enumerate(tags, 1)
                )

        stems = file_stems(self.selection.systems)
        files: dict[str, Iterable[str]] = {
            f"{stem}.run": lines(index, encode_tag(system))
            for index, (system, stem) in enumerate(stems.items())
        }
        summary = (
            f"{counted(len(files), 'run')} for {self._extent(photos)}, "
            f"cut at depth {self.data.depth}."
        )
        return Export(files, summary, warnings)

    def pool(self) -> Export:
        """Without systems or ranks, so that it can be judged blind elsewhere."""

        def tags(photo: JudgedPhoto) -> Sequence[str]:
            return sorted(
                photo.tags.intersection(photo.photo.pool) if self.named else photo.photo.pool
            )

        def lines() -> Iterator[str]:
            yield csv_line(["photo_id", "tag", "outcome", "votes", "asked"])
            for judged in self.covered:
                photo = judged.photo
                asked = photo.asked_of_pool()
                for tag in tags(judged):
                    outcome, votes = (
                        judged.outcomes.get(tag, "unjudged"),
                        len(photo.votes.get(tag, ())),
                    )
                    yield csv_line([photo.id, tag, str(outcome), votes, str(tag in asked).lower()])

        if not any(photo.photo.pool for photo in self.selection.photos):
            raise InputError("Nothing is pooled for these photos yet. Pool the runs first.")
        total = sum(len(tags(photo)) for photo in self.covered)
        summary = (
            f"{counted(total, 'pooled tag')} of {self._extent(self.covered)}, "
            f"to depth {self.data.depth}."
        )
        return Export({"pool.csv": lines()}, summary, self._left_out(self.covered))

    def judgments(self, records: Iterable[JudgmentRecord]) -> Export:
        """Every vote and adjudication, counted or not. Named systems narrow it to their tags."""
        photos = {photo.photo.id: photo for photo in self.covered}
        kept = [
            record
            for record in records
            if (photo := photos.get(record.photo_id))
            and (not self.named or any(record.tag in ranking for ranking in photo.rankings))
        ]
        people = counted(len({record.assessor for record in kept}), "person", "people")
        summary = (
            f"{counted(len(kept), 'grade')} by {people}, "
            f"on {counted(len({r.photo_id for r in kept}), 'photo')}."
        )
        return Export(
            {"judgments.csv": write_judgments(kept)}, summary, self._left_out(self.covered)
        )

    def _labelled(self, photo: JudgedPhoto) -> set[str]:
        return {*photo.outcomes, *(photo.photo.pool if self.unjudged == "not-good" else ())}

    def _require_photos(self) -> None:
        if not self.photos:
            raise InputError(
                "No photo is fully judged yet. Leave --unjudged out to export the judgments so far."
            )

    def _extent(self, photos: Sequence[JudgedPhoto]) -> str:
        split = self.selection.split
        return counted(len(photos), "photo") + (f" in the split {quoted(split)}" if split else "")

    def _left_out(self, photos: Sequence[JudgedPhoto]) -> list[str]:
        kept = {photo.photo.id for photo in photos}
        missing = [photo.photo.id for photo in self.selection.photos if photo.photo.id not in kept]
        if not missing:
            return []
        total, why = (
            counted(len(self.selection.photos), "photo"),
            "fully judged" if self.unjudged else "judged at all",
        )
        return [f"Left out {len(missing):,} of {total}, not yet {why}: {some(missing)}."]

    def _warnings(self) -> list[str]:
        found = self._left_out(self.photos)
        unjudged = sum(
            len(photo.tags - photo.outcomes.keys()) for photo in self.photos if not photo.judged
        )
        if unjudged and self.unjudged:
            found.append(f"Counted as not good: {counted(unjudged, 'unjudged tag')}.")
        elif unjudged:
            found.append(
                f"Left out {counted(unjudged, 'unjudged tag')} of partly judged photos. Other "
                "scorers count them as not good. To get the report's numbers, use --unjudged skip."
            )
        if not all(photo.complete for photo in self.selection.photos):
            found.append("Provisional: judging is not complete.")
        if self.data.economy and any(
            photo.judged and photo.tags - photo.outcomes.keys() for photo in self.photos
        ):
            found.append(
                "Economy judging skipped tags below rank 5. These qrels are exact for these "
                "systems' MRR, S@1, S@5 and P@5, but understate deeper measures and other systems."
            )
        votes = (
            vote for photo in self.photos for votes in photo.photo.votes.values() for vote in votes
        )
        if simulated := sum(vote.simulated for vote in votes):
            found.append(f"Simulated, not given by people: {counted(simulated, 'grade')}.")
        if self.data.excluded:
            found.append(
                f"The grades of {some(self.data.excluded, 10)} are left out of the results."
            )
        if self.data.unpooled_votes:
            found.append(
                "Left out, since their tags are not pooled: "
                f"{counted(self.data.unpooled_votes, 'grade')}."
            )
        return found + self.selection.warnings()
