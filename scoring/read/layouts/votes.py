"""Tables of people's grades, with a row for each vote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from scoring.core.grades import Grade, Outcome
from scoring.core.records import JudgmentRecord
from scoring.core.taglists import TagLists
from scoring.core.votes import PhotoVotes, Vote
from scoring.errors import InputError, counted, quoted
from scoring.read.entries.columns import duplicates
from scoring.read.entries.listing import Listing, Values
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.roles import first_cell, is_number, tagged_table
from scoring.read.tables.columns import Wanted
from scoring.read.tables.numbers import YES_OR_NO
from scoring.read.tables.table import Row, Table
from scoring.read.text.source import Named
from scoring.read.text.values import placed, read_id, read_name, read_tag, to_number

FLAGS = ("adjudication", "excluded", "unblinded", "simulated", "imported", "late")
#: What Tagpool's own export adds to a vote.
EXTRA_COLUMNS = (*FLAGS, "judged_at", "milliseconds", "unpooled")

_WORDS = {grade.value.replace("_", ""): grade for grade in Grade} | {"donotknow": Grade.DONT_KNOW}
_TRUE, _FALSE = ("true", "yes", "y", "t", "1"), ("false", "no", "n", "f", "0")
_LABELS: dict[Outcome | None, float] = {Outcome.VERY_GOOD: 2.0, Outcome.GOOD: 1.0}
_UNSAID = ("", "NA")


def fits(document: Document) -> Fit:
    table = tagged_table(document)
    if document.is_run or not table or not {"photo_id", "grade"} <= table.columns.keys():
        return Fit.NO
    if "tag1" in table or (table.first_rows and table.first_rows[0]["tags"].startswith("[")):
        return Fit.NO
    if document.purpose == "judgments" or not is_number(first_cell(table, "grade")):
        return Fit.SURE
    # Numbers are plain labels, unless several people gave them to one tag.
    votes = [(row["photo_id"], row["tag"]) for row in table.first_rows]
    return Fit.SURE if "assessor" in table and len(set(votes)) < len(votes) else Fit.NO


def read(document: Document) -> list[Listing]:
    """As graded qrels: each tag's votes are counted and resolved as in a study."""
    source, votes = document.source, read_votes(document)
    by_photo: defaultdict[str, PhotoVotes] = defaultdict(PhotoVotes)
    for record in votes:
        photo = by_photo[record.photo_id]
        # The table holds no pool, but says of each row whether its tag is in it.
        photo.pool = () if record.unpooled else (record.tag,)
        vote = Vote(record.assessor or "", record.grade, excluded=record.excluded)
        photo.count(record.tag, vote, adjudication=record.adjudication)
    if unpooled := sum(record.unpooled for record in votes):
        source.warn(f"left out {counted(unpooled, 'grade')} on tags that were never pooled.")
    graded = {key: tags for key, photo in by_photo.items() if (tags := photo.outcomes())}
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
    listing = Listing(list(graded), TagLists.of(list(graded.values())), Values.LABELS, labels)
    table = _table(document)
    if is_number(first_cell(table, "grade")):
        # The numbers have met the minimum grade already, on their way to becoming votes.
        listing.values = np.where(labels > 0, labels + (document.min_grade or 1) - 1, 0)
    if "split" in table:
        listing.splits = {row["photo_id"]: row["split"] for row in table.rows()}
    return [listing]


def read_votes(document: Document) -> list[JudgmentRecord]:
    table = _table(document)
    document.tell_columns(table)
    return without_duplicates(document.source, _records(table, document))


def grade_of(label: float, min_grade: float | None) -> Grade:
    """Good from `min_grade`, which is 1 unless given, and very good from one more."""
    least = 1 if min_grade is None else min_grade
    if label < least:
        return Grade.NOT_GOOD
    return Grade.VERY_GOOD if label >= least + 1 else Grade.GOOD


def require_known_scale(labels: set[float]) -> None:
    """Without a minimum grade, only qrels' usual scale is beyond doubt."""
    if not labels <= {-1, 0, 1, 2} or labels == {1, 2}:
        raise InputError(
            f"{max(labels):g} is a number on a scale that could mean several grades. Say from "
            "which number a tag is good, as in --min-grade 3, or write very_good, good, not_good "
            "or dont_know."
        )


def _table(document: Document) -> Table:
    table = tagged_table(document)
    assert table
    table = table.with_roles({"tag": "tags"} if "tags" in table else {}, without=("system",))
    table.columns |= Wanted(dict.fromkeys((*EXTRA_COLUMNS, "votes", "asked"), ())).match(
        table.names
    )
    return table


def _records(table: Table, document: Document) -> Iterator[JudgmentRecord]:
    source, least = table.source, document.min_grade
    numeric = is_number(first_cell(table, "grade"))
    if least is not None and not numeric and document.purpose == "judgments":
        raise source.error("its grades are words, so a minimum grade cannot apply. Leave it out.")
    flags = [flag for flag in (*FLAGS, "unpooled") if flag in table]
    # Tagpool's pool.csv has outcomes, of which these two are nobody's grade.
    unsaid = (*_UNSAID, "unjudged", *(["disputed"] if document.purpose == "judgments" else []))
    left_out: list[int] = []
    labels: set[float] = set()
    for row in table.rows():
        cell = row["grade"]
        label = to_number(YES_OR_NO.get(cell.lower(), cell)) if numeric else None
        if cell in unsaid or (label is not None and label < 0):
            left_out.append(row.line)
            continue
        try:
            if label is not None and least is None and label > 2:
                require_known_scale({label})
            labels.update([] if label is None else [label])
            grade = _grade(cell) if label is None else grade_of(label, least)
            record = JudgmentRecord(read_id(row["photo_id"]), read_tag(row["tag"]), grade, row.line)
            record.assessor = read_name(row["assessor"], "assessor") if row["assessor"] else None
            for flag in flags:
                setattr(record, flag, _flag(row, flag))
            record.judged_at = _time(row["judged_at"])
            record.milliseconds = _milliseconds(row["milliseconds"])
        except InputError as error:
            raise row.error(error.problem) from None
        yield record
    if least is None:
        with placed(source):
            require_known_scale(labels)
    if left_out:
        rows = counted(len(left_out), "row")
        source.warn(f"left out {rows} without a grade, first on line {left_out[0]}.")


@lru_cache(maxsize=64)
def _grade(cell: str) -> Grade:
    word = re.sub(r"[\s_\-'’‘`´ʼ.]+", "", cell.casefold())
    plain = {"y": Grade.GOOD, "n": Grade.NOT_GOOD, "disputed": Grade.NOT_GOOD}
    if grade := _WORDS.get(word) or plain.get(word):
        return grade
    cause = "is a number, which could mean several grades" if is_number(cell) else "is not a grade"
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


def without_duplicates(source: Named, records: Iterable[JudgmentRecord]) -> list[JudgmentRecord]:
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
    if not kept:
        raise source.error(
            "the file holds no grades. "
            "Check that they are filled in and that it was saved completely."
        )
    return list(kept.values())
