"""Which column of a table holds the tags that are wanted, and whether a cell holds several."""

import re
from collections.abc import Iterable

from scoring.read.cells.splitting import LIST, NUMBERED, SPACE, choose_splitter
from scoring.read.given.document import Document, Fit
from scoring.read.tables.columns import TAG_ROLES, name_key
from scoring.read.tables.numbers import YES_OR_NO
from scoring.read.tables.table import Table
from scoring.read.text.values import to_number

# A table may have a photo's own tags beside a system's.
_FOR_RUNS: tuple[str, ...] = ("tag", "predictions", "tag1", "tags", "label", "scores")
_FOR_GOLD: tuple[str, ...] = ("gold_tags", "tag", "tags", "label", "predictions", "tag1")
_SINGULAR = re.compile(r"(predicted)?(tag|label)|prediction")
_GRADE_WORD = re.compile(r"(very|not)?good|do(nt|not)know")


def tagged_table(document: Document) -> Table | None:
    """The table, with the wanted tags under `tag`, `tags` or `tag1`, by the column's name."""
    table = document.table
    if not table or not any(role in table for role in (*TAG_ROLES, "scores")):
        return None
    if "photo_id" not in table and (not document.hints.row_names(run=True) or table.header.above):
        return None
    if not table.settled:
        _settle(table, document)
        table.settled = True
    return table


def _settle(table: Table, document: Document) -> None:
    columns = table.columns
    chosen = [
        role
        for role, name in document.options.columns.items()
        if role in table and name_key(table.name_of(role)) == name_key(name)
    ]
    # Beside a column of words, one of numbers or grades says how good those are.
    for role in ("label", "gold_tags", "predictions"):
        beside = [other for other in ("tag", "predictions") if other in table and other != role]
        judges = role in table and beside and role not in chosen and is_label(table, role)
        if judges and ("tag" in beside or not is_label(table, "predictions")):
            place = columns.pop(role)
            if role == "label" or (role == "gold_tags" and not document.is_run):
                columns.setdefault("grade", place)
    order = _FOR_RUNS if document.is_run else _FOR_GOLD
    order = (*(role for role in chosen if role in order), *order)
    if not document.is_run and "gold_tags" in table:
        order = ("gold_tags",)
    if not (role := next((role for role in order if role in table), "")):
        return
    place = columns.pop(role)
    named_one = _SINGULAR.fullmatch(name_key(table.names[place])) and "tags" not in table
    singular = role in ("tag", "label") or named_one
    for other in set(TAG_ROLES) - {"gold_tags"}:
        columns.pop(other, None)
    if role == "gold_tags":
        for other in ("system", "rank", "score", "ranks", "scores"):
            columns.pop(other, None)
    if role != "tag1" and not (role in chosen and role == "tags"):
        role = "tag" if singular else "tags"
    columns[role] = place
    if "score" in chosen:
        for other in {"rank", "grade"}.difference(chosen):
            columns.pop(other, None)


def first_cell(table: Table, role: str) -> str:
    return next((row[role] for row in table.first_rows if row[role]), "")


def is_number(cell: str) -> bool:
    return to_number(cell) is not None or cell.lower() in YES_OR_NO


def is_label(table: Table, role: str) -> bool:
    cell = first_cell(table, role)
    return is_number(cell) or _GRADE_WORD.fullmatch(name_key(cell)) is not None


def cell_fits(document: Document) -> tuple[Fit, Fit]:
    """How well it fits that a cell holds one tag, and that it holds all of a photo's."""
    table = tagged_table(document)
    if not table or not (role := next((each for each in ("tag", "tags") if each in table), None)):
        return Fit.NO, Fit.NO
    if "photo_id" not in table:
        return Fit.NO, Fit.LOOSE
    rows, told = table.first_rows, document.options.columns.get(role)
    if not rows:
        return Fit.LOOSE, Fit.NO
    if told and name_key(told) == name_key(table.name_of(role)):
        return (Fit.LIKELY, Fit.ASKED) if role == "tag" else (Fit.ASKED, Fit.LIKELY)
    if _are_lists([row[role] for row in rows]):
        return Fit.ASKED if role == "tag" else Fit.NO, Fit.LIKELY
    numbered = any(is_number(first_cell(table, each)) for each in ("rank", "score"))
    numbered = numbered or "grade" in table
    if _repeat((row["photo_id"], row["system"]) for row in rows):
        if role == "tag" or numbered:
            return Fit.LIKELY, Fit.NO
        return Fit.ASKED, Fit.LIKELY
    if role == "tags":
        return Fit.NO, Fit.LIKELY
    if numbered:
        return Fit.LIKELY, Fit.ASKED
    if _repeat((row["photo_id"], row["system"]) for row in table.rows()):
        return Fit.LIKELY, Fit.NO
    return one_or_several(list(table.cells("tag")), document.options.tag_separator or None)


def one_or_several(cells: list[str], separator: str | None) -> tuple[Fit, Fit]:
    """As `cell_fits`, for a column such as `label` with a cell for each photo. It may hold
    "golden retriever" and "pickup, pickup truck", or "haze primary" and "lake,kayak".
    """
    splitter = choose_splitter(cells, separator)
    if splitter.separator in (LIST, NUMBERED):
        return (Fit.ASKED, Fit.LIKELY) if _are_lists(cells) else (Fit.LIKELY, Fit.ASKED)
    parts = {cell: splitter.parse(cell) for cell in set(cells)}
    several = [cell for cell in cells if len(parts[cell]) > 1]
    if not several:
        return Fit.LIKELY, Fit.ASKED
    # Tags that combine make more different cells than there are tags.
    words = {part for each in parts.values() for part in each}
    combine = len(words) < len(parts)
    if splitter.separator == SPACE and not splitter.given:
        scored = all(re.search(r"[\s:][0-9]*\.[0-9]+\s", cell) for cell in several)
        if scored:
            return Fit.ASKED, Fit.LIKELY
        return Fit.LIKELY, Fit.LIKELY if combine else Fit.ASKED
    like_prose = all(re.search(r", |[0-9],[0-9]{3}\b", cell) for cell in several)
    if splitter.given or combine or not like_prose:
        return Fit.ASKED, Fit.LIKELY
    if 2 * len(several) <= len(cells):
        return Fit.LIKELY, Fit.ASKED
    # The several names of one class hardly recur in other classes.
    shared = sum(map(len, parts.values())) > 1.1 * len(words)
    return Fit.LIKELY, Fit.LIKELY if shared else Fit.LOOSE


def _are_lists(cells: list[str]) -> bool:
    """A word in brackets, such as [blank], may be a tag."""
    is_list = choose_splitter(cells).separator in (LIST, NUMBERED)
    return is_list and not all(re.fullmatch(r"(\[[^\W\d]+\])?", cell) for cell in cells)


def _repeat(keys: Iterable[tuple[str, str]]) -> bool:
    listed = list(keys)
    return len(set(listed)) < len(listed)
