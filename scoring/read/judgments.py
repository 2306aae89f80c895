"""Reading and writing people's grades."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from operator import attrgetter

import numpy as np

from scoring.core.grades import Grade, Outcome
from scoring.core.records import JudgmentRecord, Reading
from scoring.core.taglists import TagLists
from scoring.core.votes import PhotoVotes, Vote
from scoring.errors import InputError, counted, quoted, some
from scoring.read.hints import Hints
from scoring.read.tables import PHOTO_ID, TAG, Row, Table, find_table
from scoring.read.tables.opening import no_header
from scoring.read.text.entries import Listing, Values, duplicates
from scoring.read.text.source import FilePath, Source
from scoring.read.text.spreadsheet import csv_cell, csv_line
from scoring.read.text.values import read_name, to_number
from scoring.read.trec.plain import data_lines
from scoring.read.trec.reading import is_placeholder, read_qrels_entries
from scoring.read.trec.recognising import trec_kind

GRADE = (
    "judgment",
    "judgement",
    "assessment",
    "relevance",
    "rel",
    "relevant",
    "rating",
    "verdict",
    "label",
)

_FLAGS = ("adjudication", "excluded", "unblinded", "simulated", "imported", "late")
_COLUMNS = {
    "photo_id": (*PHOTO_ID, "image", "filename"),
    "tag": (*TAG, "tags"),
    "grade": GRADE,
    "assessor": tuple(
        person + ending
        for person in ("assessor", "annotator", "judge", "rater", "worker", "coder")
        for ending in ("", "_name", "_id")
    ),
    **dict.fromkeys(_FLAGS, ()),
    "judged_at": (),
    "milliseconds": (),
    "unpooled": (),
}
_REQUIRED = ("photo_id", "tag", "grade")
_WORDS = {grade.value.replace("_", ""): grade for grade in Grade} | {"donotknow": Grade.DONT_KNOW}
_TRUE, _FALSE = ("true", "yes", "y", "t", "1"), ("false", "no", "n", "f", "0")
_LABELS: dict[Outcome | None, float] = {Outcome.VERY_GOOD: 2.0, Outcome.GOOD: 1.0}
_UNSAID = ("", "NA")


def read_judgments(
    path: FilePath,
    *,
    name: str | None = None,
    hints: Hints | None = None,
    min_grade: float | None = None,
) -> Reading[JudgmentRecord]:
    """The grades in a table or in qrels. `name` is what messages call the file."""
    source = Source(path, name)
    return Reading(_read(source), source.notes, source.warnings)


def write_judgments(records: Iterable[JudgmentRecord]) -> Iterator[str]:
    """CSV lines that `read_judgments` reads back with nothing lost."""
    # A large study has a million rows, but few different cells.
    cell, time = lru_cache(100_000)(csv_cell), lru_cache(1000)(datetime.isoformat)
    kind_of = attrgetter("grade", "assessor", *_FLAGS)

    @cache
    def cells(grade: Grade, assessor: str | None, *flags: bool) -> str:
        words = ("true" if flag else "false" for flag in flags)
        return ",".join(map(csv_cell, [grade.value, assessor, *words]))

    yield csv_line(_COLUMNS)
    for each in records:
        when = time(each.judged_at) if each.judged_at else ""
        taken = "" if each.milliseconds is None else each.milliseconds
        unpooled = "true" if each.unpooled else "false"
        graded = f"{cell(each.photo_id)},{cell(each.tag)},{cells(*kind_of(each))}"
        yield f"{graded},{when},{taken},{unpooled}\n"


def resolved_labels(source: Source) -> Listing:
    """A table of judgments as graded qrels: each tag's votes counted and resolved as in a study."""
    by_photo: defaultdict[str, list[JudgmentRecord]] = defaultdict(list)
    stored = _read(source)
    for record in stored:
        by_photo[record.photo_id].append(record)
    if unpooled := sum(record.unpooled for record in stored):
        source.warn(f"left out {counted(unpooled, 'grade')} on tags that were never pooled.")
    graded = {key: tags for key, records in by_photo.items() if (tags := _outcomes(records))}
    if not graded:
        raise source.error(
            "no grade counts, since all are marked excluded or unpooled. Pool the study and "
            "export again, or remove those two columns."
        )
    outcomes = [outcome for tags in graded.values() for outcome in tags.values()]
    if disputes := outcomes.count(Outcome.DISPUTED):
        source.warn(
            f"the votes are tied on {counted(disputes, 'tag')}. A disputed tag counts as not good."
        )
    labels = np.array([_LABELS.get(outcome, 0.0) for outcome in outcomes])
    return Listing(list(graded), TagLists.of(list(graded.values())), Values.LABELS, labels)


def _outcomes(records: list[JudgmentRecord]) -> dict[str, Outcome]:
    """Of one photo."""
    photo = PhotoVotes()
    for record in records:
        # The table holds no pool, but says of each row whether its tag is in it.
        photo.pool = () if record.unpooled else (record.tag,)
        vote = Vote(record.assessor or "", record.grade, excluded=record.excluded)
        photo.count(record.tag, vote, adjudication=record.adjudication)
    return photo.outcomes()


def _read(source: Source) -> list[JudgmentRecord]:
    is_trec = trec_kind(source, strict=True)
    table = None if is_trec else find_table(source, _COLUMNS, required=_REQUIRED)
    kind = None if table else trec_kind(source, strict=False)
    if kind == "run":
        raise source.error(
            "this is a run, not judgments. Give a table with photo_id, tag and grade, or qrels.", 1
        )
    if not table and not kind:
        raise no_header(source, _REQUIRED, ", or give qrels")
    records = _without_duplicates(source, _from_table(table) if table else _from_qrels(source))
    if not records:
        raise source.error(
            "the file holds no grades. "
            "Check that they are filled in and that it was saved completely."
        )
    return records


def _from_qrels(source: Source) -> Iterator[JudgmentRecord]:
    entries, unjudged = read_qrels_entries(source), 0
    columns = (entries.photos.codes.tolist(), entries.tags.codes.tolist(), entries.values.tolist())
    for (line, _, _), photo, tag, label in zip(data_lines(source), *columns, strict=True):
        if label < 0:
            unjudged += 1
        elif not is_placeholder(entries.tags.texts[tag]):
            good = Grade.VERY_GOOD if label >= 2 else Grade.GOOD
            grade = good if label else Grade.NOT_GOOD
            yield JudgmentRecord(entries.photos.texts[photo], entries.tags.texts[tag], grade, line)
    source.note("read as qrels: 2 and up is very good, 1 good and 0 not good.")
    if unjudged:
        source.warn(
            f"left out {counted(unjudged, 'line')} with a negative label, which means unjudged."
        )


def _from_table(table: Table) -> Iterator[JudgmentRecord]:
    blank: list[int] = []
    flags = [flag for flag in (*_FLAGS, "unpooled") if flag in table]
    if table.unused:
        table.source.warn(
            f"these columns were not read: {some(table.unused, 10)}. "
            "Each person's grade needs a row of its own, with their name in a column assessor."
        )
    for row in table.rows():
        if row["grade"] in _UNSAID:
            blank.append(row.line)
            continue
        try:
            record = JudgmentRecord(row.photo_id(), row.tag(), _grade(row["grade"]), row.line)
            record.assessor = read_name(row["assessor"], "assessor") if row["assessor"] else None
            for flag in flags:
                setattr(record, flag, _flag(row, flag))
            record.judged_at = _time(row["judged_at"])
            record.milliseconds = _milliseconds(row["milliseconds"])
        except InputError as error:
            raise row.error(error.problem) from None
        yield record
    if blank:
        table.source.warn(
            f"left out {counted(len(blank), 'row')} without a grade, first on line {blank[0]}."
        )


@lru_cache(maxsize=64)
def _grade(cell: str) -> Grade:
    if grade := _WORDS.get(re.sub(r"[\s_\-'’‘`´ʼ.]+", "", cell.casefold())):
        return grade
    is_number = to_number(cell) is not None
    cause = "is a number, which could mean several grades" if is_number else "is not a grade"
    raise InputError(f"{quoted(cell)} {cause}. Write very_good, good, not_good or dont_know.")


def _flag(row: Row, column: str) -> bool:
    cell = row[column]
    word = cell.lower().removesuffix(".0")
    if word not in _TRUE + _FALSE and cell not in _UNSAID:
        raise InputError(f"{column} is {quoted(cell)}. Write true or false.")
    return word in _TRUE


def _time(cell: str) -> datetime | None:
    if cell in _UNSAID:
        return None
    try:
        # Milliseconds since 1970 are how pandas writes a time in JSON.
        if re.fullmatch("[0-9]{12,13}", cell):
            return datetime.fromtimestamp(int(cell) / 1000, UTC)
        time = datetime.fromisoformat(cell)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f"judged_at is {quoted(cell)}. Write it like 2024-05-31T14:30:00Z, or leave it empty."
        ) from None


def _milliseconds(cell: str) -> int | None:
    if cell in _UNSAID:
        return None
    value = to_number(cell)
    grouped = re.search(r"[.,]\d{3}$", cell)
    if value is None or grouped or not 0 <= value < 2**31 or not value.is_integer():
        raise InputError(
            f"milliseconds is {quoted(cell)}. "
            "Write a whole number without grouping, or leave it empty."
        )
    return int(value)


def _without_duplicates(source: Source, records: Iterable[JudgmentRecord]) -> list[JudgmentRecord]:
    kept: dict[tuple[str, str, str | None, bool], JudgmentRecord] = {}
    again = []
    for record in records:
        first = kept.setdefault(
            (record.photo_id, record.tag, record.assessor, record.adjudication), record
        )
        if first.grade is not record.grade:
            remedy = "Keep one, or say who gave each in a column assessor."
            if record.assessor:
                remedy = "Keep one of them."
            raise source.error(
                f"the tag {quoted(record.tag)} of photo {quoted(record.photo_id)} is graded "
                f"{record.grade} here and {first.grade} on line {first.line}. {remedy}",
                record.line,
            )
        if first is not record:
            again.append(record.line)
    if again:
        source.warn(duplicates(len(again), again[0]))
    return list(kept.values())
