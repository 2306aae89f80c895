"""TREC runs and qrels, told by their first lines."""

from itertools import islice

from scoring.read.entries.listing import SWAPPED, Listing
from scoring.read.given.document import Document, Fit
from scoring.read.text.values import to_number
from scoring.read.trec import reading
from scoring.read.trec.plain import split_line

_MARKS = ("Q0", "q0", "0")


def recognise(document: Document) -> tuple[str, Fit]:
    """Which of the two layouts the file would have, and how well that fits."""
    lines = list(map(split_line, islice(document.first_lines(), 20)))
    if not lines or "\0" in document.source.head:
        return "trec", Fit.NO
    numeric = [[to_number(field) is not None for field in fields] for fields in lines]
    runs = sum(len(row) >= 6 and row[3] and row[4] for row in numeric)
    qrels = sum(len(row) == 4 and row[3] for row in numeric)
    named_run = not qrels and "Q0" in lines[0][1:3]
    name = "trec" if runs >= max(qrels, 1) or named_run else "qrels"
    marked = sum(len(fields) > 1 and fields[1] in _MARKS for fields in lines)
    second = {tuple(fields[1:2]) for fields in lines}
    by_photo = len({fields[0] for fields in lines if fields}) == len(lines)
    if all(map(all, numeric)) or (by_photo and all(row[1:] and all(row[1:]) for row in numeric)):
        # Class numbers, flags and scores can look just so, but for TREC's fixed second column.
        shaped = 2 * sum(len(fields) in (4, 6) for fields in lines) > len(lines)
        flags = {field for fields in lines for field in fields[1:]} <= {"0", "1", "-1"}
        asked, fixed = document.options.layout, marked == len(lines)
        if not shaped or any("." in f[0] and to_number(f[0]) is not None for f in lines):
            return name, Fit.NO
        if by_photo and (asked == "id-tags" or (asked == "matrix" and (flags or not fixed))):
            return name, Fit.ASKED
        if fixed and not (flags and {fields[0] for fields in lines} <= {"0", "1"}):
            return name, Fit.SURE
        if by_photo and (flags or (runs and len(second) > 2 and not numeric[0][0])):
            return name, Fit.ASKED
        return name, Fit.LOOSE if runs == len(lines) or qrels == len(lines) else Fit.NO
    if 2 * marked > len(lines) or named_run:
        # A damaged file is still one, so that the error names the damage.
        return name, Fit.SURE if runs or qrels or named_run or len(lines[0]) > 4 else Fit.LOOSE
    # The second column may hold something else, such as the round of judging.
    rounds = all(
        len(row) == 4 and row[1] and "." not in fields[3]
        for row, fields in zip(numeric, lines, strict=True)
    )
    if len(second) == 1 and len(lines) in (runs, qrels) and (runs or rounds):
        return name, Fit.LOOSE if document.line_ids else Fit.LIKELY
    if (2 * runs > len(lines) and len(second) < 3) or (qrels == len(lines) and rounds) or marked:
        return name, Fit.LOOSE if runs or qrels else Fit.NO
    return name, Fit.NO


def fits_run(document: Document) -> Fit:
    name, fit = recognise(document)
    return fit if name == "trec" else Fit.NO


def fits_qrels(document: Document) -> Fit:
    name, fit = recognise(document)
    return fit if name == "qrels" else Fit.NO


def read_run(document: Document) -> list[Listing]:
    return reading.read_runs(document.source, keeps_scores=document.keeps_scores)


def read_qrels(document: Document) -> list[Listing]:
    if document.is_run:
        raise document.source.error(
            f"this is a qrels file (photo, 0, tag, label), not a run. {SWAPPED}", 1
        )
    return [reading.read_qrels(document.source)]
