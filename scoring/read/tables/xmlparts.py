"""Checking the XML in a workbook against the limits, before openpyxl builds it in memory."""

from typing import IO, Any
from xml.parsers import expat

from scoring.errors import InputError
from scoring.read.text import limits

# What openpyxl reads one at a time: a sheet's rows, and the shared texts.
_STREAMED = {("sheetData", "row"), ("sst", "si")}


def too_large() -> InputError:
    return InputError(
        f"the workbook goes past the limit of {limits.SHEET_ROWS:,} rows, {limits.COLUMNS:,} "
        f"columns or {limits.WORKBOOK_SETTINGS:,} styles and settings. Trim it, or save it as CSV."
    )


class _Checker:
    def __init__(self) -> None:
        self.path = [""]
        #: The depth of the streamed element that is open, and how many elements it holds.
        self.inside = self.held = 0
        self.merged: list[str] = []
        self.rows = self.others = self.characters = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if self.inside:
            self.held += 1
        elif (self.path[-1], name) in _STREAMED:
            self.inside, self.held, self.characters = len(self.path), 0, 0
            self.rows += name == "row"
        else:
            self.others += 1
            if name == "mergeCell":
                self.merged.append(attributes.get("ref", ""))
        self.path.append(name)
        if len(self.path) > limits.NESTING + 1:
            raise InputError(
                f"the workbook is nested more than {limits.NESTING} levels deep. Save it again."
            )
        if (
            self.held > 10 * limits.COLUMNS
            or self.rows > limits.SHEET_ROWS
            or self.others > limits.WORKBOOK_SETTINGS
        ):
            raise too_large()

    def end(self, name: str) -> None:
        self.path.pop()
        if len(self.path) == self.inside:
            self.inside = self.characters = 0

    def text(self, text: str) -> None:
        self.characters += len(text)
        if self.inside and self.characters > limits.LINE_CHARACTERS:
            raise long_row()


def long_row() -> InputError:
    return InputError(
        f"a row is longer than the limit of {limits.LINE_CHARACTERS:,} characters. Shorten it."
    )


def _refuse_doctype(*_: Any) -> None:
    raise InputError(
        "the workbook declares XML entities, which no spreadsheet does. "
        "Save it again as XLSX or CSV."
    )


def check_xml(stream: IO[bytes]) -> list[str]:
    """Gives a sheet's merged ranges, such as A2:A11, which openpyxl does not when it reads as a
    stream.
    """
    checker, parser = _Checker(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = checker.start, checker.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = checker.text, _refuse_doctype
    parser.buffer_text, since_tag = True, 0
    while chunk := stream.read(1 << 16):
        since_tag = 0 if b"<" in chunk else since_tag + len(chunk)
        if since_tag > 4 * limits.LINE_CHARACTERS:
            raise long_row()
        parser.Parse(chunk)
    return checker.merged
