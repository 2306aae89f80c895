"""Reading and writing people's grades."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from scoring.core.judgment_rows import JudgmentRow, Verdict
from scoring.core.records import JudgmentRecord, Reading
from scoring.errors import counted, some
from scoring.read.choosing import choose
from scoring.read.entries.listing import Values
from scoring.read.given.document import Document
from scoring.read.given.hints import Hints
from scoring.read.gold import read_labels
from scoring.read.layouts import votes
from scoring.read.text.source import FilePath
from scoring.read.text.spreadsheet import csv_cell, csv_line
from scoring.read.text.values import placed


def read_judgments(
    path: FilePath,
    *,
    name: str | None = None,
    hints: Hints | None = None,
    min_grade: float | None = None,
) -> Reading[JudgmentRecord]:
    """The grades in a table of judgments, or in any file that serves as gold. `name` is what
    messages call the file.

    A label is good from `min_grade`, and very good from one more. Without it, the labels must be
    qrels', or on their scale.
    """
    hints = hints or Hints()
    source = hints.open(path, name)
    with Document(source, hints, "judgments", min_grade=min_grade) as document:
        names = choose(document)
        if names == ["judgments"]:
            document.understood.layout, document.understood.others = "judgments", []
            records = votes.read_votes(document)
            hints.finish(source)
            if unread := [name for name, role in document.understood.columns.items() if not role]:
                source.warn(
                    f"these columns were not read: {some(unread, 10)}. Each person's grade needs "
                    "a row of its own, with their name in a column assessor."
                )
        elif names == ["trec"]:
            raise source.error(
                "this is a run, not judgments. Give qrels, or a table of photo_id, tag and grade.",
                1,
            )
        else:
            records = votes.without_duplicates(source, _from_labels(document))
    return Reading(records, source.notes, source.warnings)


def _from_labels(document: Document) -> Iterator[JudgmentRecord]:
    source, least = document.source, document.min_grade
    listing, layout = read_labels(document), document.understood.layout
    if listing.kind is Values.NONE and layout == "long" and not document.options.layout:
        raise source.error(
            "found no header with the columns photo_id and tag and grade. Name the grades with "
            "--column grade=NAME; or, if every row is a good tag, give --layout long.",
            1,
        )
    if listing.kind is Values.NONE:
        source.warn("it has no labels, so every tag in it is good, and no other tag is judged.")
        labels = [1.0 if least is None else least] * len(listing.lists.codes)
    elif listing.kind is Values.LABELS and listing.values is not None:
        labels = listing.values.tolist()
        if least is None and layout not in ("qrels", "triples"):
            with placed(source):
                votes.require_known_scale(set(labels))
        good = 1 if least is None else least
        source.note(
            f"labels from {good:g} are good, from {good + 1:g} very good, lower ones not good."
        )
    else:
        raise source.error(
            "it has ranks or scores, like a run, and no grades. Import it as a run; or say from "
            "which score a tag is good, as in --min-grade 0.5."
        )
    if unjudged := sum(label < 0 for label in labels):
        lines = counted(unjudged, "line")
        source.warn(f"left out {lines} with a negative label, which means unjudged.")
    pairs = (
        (photo, tag)
        for photo, tags in zip(listing.photos, listing.lists, strict=True)
        for tag in tags
    )
    # To find a key's line in JSON takes a search, which is too slow for every tag.
    line_of = (lambda entry: 0) if layout == "keyed" else listing.line_of
    for entry, ((photo, tag), label) in enumerate(zip(pairs, labels, strict=True)):
        if label >= 0:
            yield JudgmentRecord(photo, tag, votes.grade_of(label, least), line_of(entry))


def write_judgments(rows: Iterable[JudgmentRow]) -> Iterator[str]:
    """CSV lines that `read_judgments` reads back with nothing lost."""
    # A large study has a million rows, but few different cells.
    cell = lru_cache(100_000)(csv_cell)

    @cache
    def cells(verdict: Verdict) -> str:
        flags = ("true" if getattr(verdict, flag) else "false" for flag in votes.FLAGS)
        return ",".join(map(csv_cell, [verdict.grade.value, verdict.assessor, *flags]))

    yield csv_line(["photo_id", "tag", "grade", "assessor", *votes.EXTRA_COLUMNS])
    for photo_id, tag, verdict, time, milliseconds, unpooled in rows:
        taken = "" if milliseconds is None else milliseconds
        flag = "true" if unpooled else "false"
        yield f"{cell(photo_id)},{cell(tag)},{cells(verdict)},{time},{taken},{flag}\n"
