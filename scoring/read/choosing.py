"""Step 3: the one layout that fits a file. Between two that differ, it does not guess."""

import re
from typing import TYPE_CHECKING

from scoring.errors import InputError, quoted, some
from scoring.read.checks import check, name_classes
from scoring.read.entries.listing import NO_PHOTOS, Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts import trec
from scoring.read.text.own import refuse_own_file

if TYPE_CHECKING:
    from scoring.read.layouts.table import Layout


def read_document(document: Document) -> list[Listing]:
    """A listing for each system in the file."""
    listings = _read(document, choose(document))
    if not any(listing.photos for listing in listings):
        raise document.source.error(NO_PHOTOS)
    for listing in listings:
        check(document, listing)
        name_classes(document, listing)
    document.hints.finish(document.source)
    return listings


def choose(document: Document) -> list[str]:
    """The names of the layouts that fit best: the one that was asked for, if it fits at all."""
    source, understood, asked = document.source, document.understood, document.options.layout
    if understood not in document.hints.files[-1:]:
        document.hints.files.append(understood)
    source.require_content()
    refuse_own_file(source, as_photos=document.purpose in ("photos", "gold"))
    try:
        found = fitting(document)
    finally:
        table = vars(document).get("table")
        if table and (table.columns or (table.names[1:] and not document.json)):
            document.tell_columns(table)
    best = max(found.values(), default=Fit.NO)
    names = [name for name, fit in found.items() if fit is best and fit > Fit.ASKED]
    if asked in found:
        names = [asked]
        document.hints.used.add("layout")
    understood.others = list(found)
    if not names:
        raise _no_layout(document)
    return names


def fitting(document: Document) -> dict[str, Fit]:
    asked = document.options.layout
    name, fit = trec.recognise(document)
    if fit is Fit.SURE and asked in (None, "", name):
        return {name: fit}
    layouts = _layouts()
    if asked and asked not in layouts:
        raise InputError(f"layout cannot be {quoted(asked)}. Use one of {', '.join(layouts)}.")
    found: dict[str, Fit] = {}
    for name in sorted(layouts, key=lambda name: name != asked):
        try:
            fit = layouts[name].fits(document)
        except InputError:
            # A fault under another layout is no reason to refuse the one that was asked for.
            if asked not in found:
                raise
            continue
        if fit:
            found[name] = fit
        if fit is Fit.SURE:
            break
    return found


def _layouts() -> "dict[str, Layout]":
    # Not imported for TREC files, where start-up is a good part of the time.
    from scoring.read.layouts.table import LAYOUTS

    return LAYOUTS


def _read(document: Document, names: list[str]) -> list[Listing]:
    """Under the layouts that can read it, which must agree."""
    if len(names) > 1:
        understood, results, faults = document.understood, {}, []
        fitting_names, columns = understood.others, understood.columns
        for name in names:
            try:
                results[name] = [_plain(listing) for listing in _read_as(document, name)]
            except InputError as error:
                faults.append(error)
        understood.layout, understood.others, understood.columns = None, fitting_names, columns
        if not results:
            raise faults[0]
        names = list(results)
        if any(result != results[names[0]] for result in results.values()):
            raise _ambiguous(document, results)
    listings = _read_as(document, names[0])
    if document.options.layout and document.options.layout not in (names[0], "matrix"):
        document.source.note(f"--layout does not fit it, and it is read as {names[0]}.")
    return listings


def _read_as(document: Document, name: str) -> list[Listing]:
    understood = document.understood
    document.source.notes.clear()
    document.source.warnings.clear()
    understood.layout, understood.columns, understood.separator = name, {}, None
    understood.others = [other for other in understood.others if other != name]
    if name in ("trec", "qrels"):
        return (trec.read_run if name == "trec" else trec.read_qrels)(document)
    return _layouts()[name].read(document)


def _plain(listing: Listing) -> dict[str, list[str]]:
    return dict(zip(listing.photos, listing.lists, strict=True))


def _ambiguous(document: Document, results: dict[str, list[dict[str, list[str]]]]) -> InputError:
    firsts = {name: list(result[0].items()) for name, result in results.items() if result}
    rows = zip(*firsts.values(), strict=False)
    row = next((row for row in rows if any(each != row[0] for each in row)), None)
    readings = [
        f"With --layout {name}, photo {quoted(photo)} has {some(tags, 5) or 'no tags'}."
        for name, (photo, tags) in zip(
            firsts, row or [each[0] for each in firsts.values()], strict=True
        )
    ]
    return document.source.error(
        f"it can be read in several ways. {' '.join(readings)} Give the one that is meant."
    )


def _no_layout(document: Document) -> InputError:
    from scoring.read.tables.opening import no_header

    source, others = document.source, document.understood.others
    if document.members is not None:
        return source.error(
            f"this is {source.binary} without runs or files of tags. Name a file, or give a "
            "folder with a .txt file for each image."
        )
    if document.json and document.json.value in ([], {}):
        return source.error(NO_PHOTOS)
    if document.is_text and not re.search(r"[^-+0-9.e\s,;]", source.head):
        return document.unnamed_rows(document.line_counts[1], "line")
    remedy = ", or name its columns, as in --column photo_id=NAME --column tags=NAME"
    if document.json and not document.understood.columns:
        return source.error(
            'the JSON has no known layout, or names no photo. Write {"id": ["tag", …]}, '
            '{"id": {"tag": score}}, or objects with photo_id and tags.',
            1,
        )
    if document.is_text:
        remedy += ". If each line holds just a photo's tags, give the ids with --photos or --ids"
    if document.is_text and source.name.endswith(".txt"):
        remedy += ". If it holds one photo's tags, give a zip or folder of all such files"
    remedy += "".join(f". Or give --layout {name}: {_layouts()[name].summary}" for name in others)
    return no_header(source, document.table, ("photo_id", "tag|tags"), remedy)
