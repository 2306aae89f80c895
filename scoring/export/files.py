"""A study as files: qrels and runs that any TREC scorer reads alike, the pool, and the raw
judgments.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.judgment_rows import JudgmentRow
from scoring.core.selection import choose_runs, select, size
from scoring.core.study import StudyData, StudyRun
from scoring.core.taglists import Flags
from scoring.core.tally import OUTCOME_NAMES
from scoring.errors import InputError, counted, quoted, some
from scoring.read.judgments import write_judgments
from scoring.read.text.spreadsheet import csv_line
from scoring.read.trec import NOTHING_POOLED, encode_photo, encode_ranking, encode_tag
from scoring.support.filenames import file_stems

SAMPLED = (
    "Sampled qrels are not complete qrels: the study has a budget, and judged only the tags that "
    "it drew. Scores that other tools compute from them are wrong. Use the report’s estimates; "
    "the pool’s export has each tag’s chance of being drawn."
)


@dataclass(slots=True)
class Export:
    #: Each file's text by its name, in pieces that are made as they are read, once.
    files: dict[str, Iterable[str]]
    #: What the files hold, and what they leave out or might mislead about.
    summary: str
    warnings: list[str] = field(default_factory=list)
    #: The same in numbers. `lines` are those of all files, headers aside.
    photos: int = 0
    systems: Sequence[str] = ()
    lines: int = 0
    #: A budget has left tags unjudged.
    sampled: bool = False


def encoded(pieces: Iterable[str]) -> Iterator[bytes]:
    return map(str.encode, pieces)


def write_zip(files: Mapping[str, Iterable[str] | bytes], target: IO[bytes]) -> None:
    """Without dates, so that the same files give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, pieces in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                file.writelines([pieces] if isinstance(pieces, bytes) else encoded(pieces))


def zipped(files: Mapping[str, Iterable[str] | bytes]) -> bytes:
    buffer = io.BytesIO()
    write_zip(files, buffer)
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
        topic: str | None = None,
        systems: Sequence[str] = (),
        unjudged: str | None = None,
    ) -> None:
        self.data, self.named = data, bool(systems)
        self.selection = select(data, split=split, topic=topic, systems=systems, need_runs=False)
        self._graded = self.selection.photos & data.pairs.on_photos(data.tally.judged)
        self.has_grades = bool(self._graded.any())
        self._apply(unjudged)

    def _apply(self, unjudged: str | None) -> None:
        selection = self.selection
        # With a budget, hardly any photo is fully judged.
        self.unjudged = rule = (
            None if unjudged == "skip" and selection.sampled else unjudged or None
        )
        #: What the pool and the judgments cover, and what qrels and runs do.
        self.covered = selection.averaged(rule) if rule else selection.photos
        self.photos = self.covered if rule else self._graded | selection.empty

    def with_rule(self, unjudged: str | None) -> "Exporter":
        other = copy(self)
        other._apply(unjudged)
        return other

    def qrels(self, *, graded: bool = False) -> Export:
        if not self.has_grades and self.unjudged != "not-good":
            raise InputError(
                "No pooled tag of these photos is judged yet, so there are no qrels. "
                "Judge some first."
            )
        self._require_photos()
        data, pairs, tally = self.data, self.data.pairs, self.data.tally
        labelled = tally.judged | data.pool if self.unjudged == "not-good" else tally.judged
        labelled = labelled & pairs.within(self.photos)

        def lines() -> Iterator[str]:
            labels = tally.good.astype(np.int8)
            if graded:
                labels[tally.resolved_as(Outcome.VERY_GOOD)] = 2
            texts = list(map(encode_tag, pairs.vocabulary))
            for photo, photo_id in self._each(self.photos):
                name, found = encode_photo(photo_id), pairs.of(photo, labelled)
                rows = zip(pairs.tags[found].tolist(), labels[found].tolist(), strict=True)
                text = "".join([f"{name} 0 {texts[tag]} {label}\n" for tag, label in rows])
                yield text or f"{name} 0 {NOTHING_POOLED} 0\n"

        summary = (
            f"Labels for {counted(size(labelled), 'tag')} of {self._extent(self.photos)}, "
            f"pooled to depth {data.depth}."
        )
        total = size(labelled) + size(self.photos & ~pairs.on_photos(labelled))
        return self._export({"qrels.txt": lines()}, summary, self._warnings(), self.photos, total)

    def runs(self) -> Export:
        choose_runs(self.data, ())
        photos, warnings, runs = self.photos, self._warnings(), self.selection.runs
        if not self.has_grades and not self.unjudged:
            photos = self.selection.photos
            warnings = [
                "Nothing is judged yet, so the runs hold all photos, "
                "and there are no qrels to go with them."
            ]
        else:
            self._require_photos()

        def lines(run: StudyRun) -> Iterator[str]:
            system = encode_tag(run.system)
            for photo, photo_id in self._each(photos):
                name = encode_photo(photo_id)
                tags = encode_ranking(self.data.pairs.texts(run.rankings.of(photo)))
                yield "".join(
                    f"{name} Q0 {tag} {rank} {len(tags) + 1 - rank} {system}\n"
                    for rank, tag in enumerate(tags, 1)
                )

        stems = file_stems(self.selection.systems)
        files: dict[str, Iterable[str]] = {f"{stems[run.system]}.run": lines(run) for run in runs}
        summary = (
            f"{counted(len(files), 'run')} for {self._extent(photos)}, "
            f"cut at depth {self.data.depth}."
        )
        total = sum(int(np.maximum(run.rankings.lengths[photos], 1).sum()) for run in runs)
        return self._export(files, summary, warnings, photos, total)

    def pool(self) -> Export:
        """Without systems or ranks, so that it can be judged blind elsewhere."""
        data, pairs, tally = self.data, self.data.pairs, self.data.tally
        if not (data.pool & pairs.within(self.selection.photos)).any():
            raise InputError("Nothing is pooled for these photos yet. Pool the runs first.")
        listed = data.pool & pairs.within(self.covered)
        if self.named:
            listed &= self.selection.proposed

        def lines() -> Iterator[str]:
            more = {"chance": data.sample.chances} if data.sample else {}
            yield csv_line(["photo_id", "tag", "outcome", "votes", "asked", *more])
            columns = (tally.outcomes, tally.votes, data.asked_of_pool(), *more.values())
            for photo, photo_id in self._each(self.covered):
                found = pairs.of(photo, listed)
                cells = (column[found].tolist() for column in columns)
                rows = zip(pairs.texts(found), *cells, strict=True)
                yield "".join(
                    csv_line([photo_id, tag, OUTCOME_NAMES[end], votes, str(asked).lower(), *rest])
                    for tag, end, votes, asked, *rest in rows
                )

        summary = (
            f"{counted(size(listed), 'pooled tag')} of {self._extent(self.covered)}, "
            f"to depth {data.depth}."
        )
        left_out = self._without_rows()
        return self._export({"pool.csv": lines()}, summary, left_out, self.covered, size(listed))

    def judgments(self, rows: Iterable[JudgmentRow]) -> Export:
        """Every vote and adjudication, counted or not. Named systems narrow it to their tags.

        `rows` are all of the study's, photo by photo. They are read only as the file is.
        """
        data, pairs, proposed = self.data, self.data.pairs, self.selection.proposed
        kept = self.covered[data.grades.photos]
        if self.named:
            kept &= data.grades.on(proposed)

        @lru_cache(maxsize=1)
        def tags_of(photo: int) -> set[str]:
            return set(pairs.texts(pairs.of(photo, proposed)))

        def chosen() -> Iterator[JudgmentRow]:
            photos = {photo_id: photo for photo, photo_id in self._each(self.covered)}
            for row in rows:
                photo = photos.get(row[0])
                if photo is not None and (not self.named or row[1] in tags_of(photo)):
                    yield row

        graded = np.zeros_like(self.covered)
        graded[data.grades.photos[kept]] = True
        people = counted(len(data.assessors_of(kept)), "person", "people")
        summary = (
            f"{counted(size(kept), 'grade')} by {people}, on {counted(size(graded), 'photo')}."
        )
        files: dict[str, Iterable[str]] = {"judgments.csv": write_judgments(chosen())}
        return self._export(files, summary, self._without_rows(), graded, size(kept))

    def _export(
        self,
        files: dict[str, Iterable[str]],
        summary: str,
        warnings: list[str],
        photos: Flags,
        lines: int,
    ) -> Export:
        systems, sampled = self.selection.systems, self.selection.sampled
        return Export(files, summary, warnings, size(photos), systems, lines, sampled)

    def _each(self, photos: Flags) -> Iterator[tuple[int, str]]:
        """The number and the id of each."""
        return zip(np.flatnonzero(photos).tolist(), self.selection.ids(photos), strict=True)

    def _require_photos(self) -> None:
        if not self.photos.any():
            raise InputError(
                "No photo is fully judged yet. "
                "To export the judgments so far, choose no rule for unjudged tags."
            )

    def _extent(self, photos: Flags) -> str:
        text = counted(size(photos), "photo")
        if topic := self.selection.topic:
            text += f" on the topic {quoted(topic)}"
        if split := self.selection.split:
            text += f" in the split {quoted(split)}"
        return text

    def _left_out(self, photos: Flags) -> list[str]:
        missing = self.selection.photos & ~photos
        if not missing.any():
            return []
        total = counted(self.selection.size, "photo")
        why = "fully judged" if self.unjudged else "judged at all"
        ids = some(self.selection.ids(missing))
        return [f"Left out {size(missing):,} of {total}, not yet {why}: {ids}."]

    def _without_rows(self) -> list[str]:
        """What the pool and the judgments lack."""
        found = self._left_out(self.covered)
        if empty := size(self.covered & ~self.data.pairs.on_photos(self.data.was_pooled)):
            found.append(
                f"There is no row for {counted(empty, 'photo')} without a pooled tag. To score "
                "runs, use the qrels, which have them."
            )
        return found

    def _warnings(self) -> list[str]:
        data, selection, tally = self.data, self.selection, self.data.tally
        found = [SAMPLED] if selection.sampled else self._unfinished()
        if data.economy and (selection.skipped() & data.pairs.within(self.photos)).any():
            found.append(
                "Economy judging skipped tags below rank 5. These qrels are exact for these "
                "systems' MRR, S@1, S@5 and P@5, but understate deeper measures and other systems."
            )
        votes = tally.counted_votes & self.photos[data.grades.photos]
        if simulated := size(votes & data.grades.simulated):
            found.append(f"Simulated, not given by people: {counted(simulated, 'grade')}.")
        if data.excluded:
            found.append(f"The grades of {some(data.excluded, 10)} are left out of the results.")
        if tally.unpooled:
            found.append(
                f"Left out, since their tags are not pooled: {counted(tally.unpooled, 'grade')}."
            )
        return found + selection.warnings()

    def _unfinished(self) -> list[str]:
        data, selection, tally = self.data, self.selection, self.data.tally
        found = self._left_out(self.photos)
        unfinished = data.pairs.within(self.photos & ~selection.judged)
        unjudged = size(selection.proposed & unfinished & ~tally.judged)
        if unjudged and self.unjudged:
            tags = counted(unjudged, "unjudged tag")
            found.append(f"Counted as not good: {tags}{' of these systems' if self.named else ''}.")
        elif unjudged:
            found.append(
                f"Left out {counted(unjudged, 'unjudged tag')} of partly judged photos. Other "
                "scorers count them as not good. To get the report's numbers, skip those photos."
            )
        if selection.provisional:
            found.append("Provisional: judging is not complete.")
        return found
