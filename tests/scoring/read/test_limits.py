"""Input past a limit is refused with little memory and time."""

import gzip
import io
import zipfile

import pytest

from scoring import read_run
from scoring.read.text import limits
from tests.capped import run_capped
from tests.scoring.read.test_saved_files import workbook

MB = 1 << 20
SHEET = "xl/worksheets/sheet1.xml"


def gzip_bomb(start, filler):
    """Four gigabytes, as gzip members one after the other."""
    return gzip.compress(start) + gzip.compress(filler * (MB // len(filler))) * 4000


def workbook_with(part, marker, pieces):
    """A sound workbook with `pieces` put into one of its parts, before `marker`."""
    file, sound = (
        io.BytesIO(),
        zipfile.ZipFile(io.BytesIO(workbook([["photo_id", "tag"], ["p", "a"]]))),
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sound.namelist():
            with archive.open(name, "w") as entry:
                before, found, after = sound.read(name).partition(marker)
                entry.writelines([before, *(pieces if name == part else ()), found, after])
    return file.getvalue()


def in_sheet(*pieces):
    return workbook_with(SHEET, b"</sheetData>", pieces)


BOMBS = {
    "gzip of blank lines": (lambda: gzip_bomb(b"photo_id,tag\n", b"\n"), "unpacks to more than"),
    "gzip of TREC lines": (lambda: gzip_bomb(b"", b"p Q0 a 1 1 s\n"), "unpacks to more than"),
    "gzip of JSON": (lambda: gzip_bomb(b'{"p": [', b'"a",'), "unpacks to more than"),
    "endless line": (lambda: gzip_bomb(b"p Q0 a 1 1 s\np Q0 ", b"x"), "line 2: the line is longer"),
    "endless cell": (
        lambda: b'photo_id,tag\np,"' + b"a\n" * MB + b'"\n',
        "line 2: a cell is longer",
    ),
    "deep JSON": (lambda: b'{"p": ' + b"[" * 5 * MB, "nested more than 32"),
    "deep cell": (lambda: b"photo_id,tags\np," + b"[" * 10_000 + b"'a'\n", "nested more than 32"),
    "wide table": (lambda: b"photo_id,tag" + b",x" * 400_000 + b"\np,a\n", "columns"),
    "xlsx bomb": (lambda: in_sheet(*[b"<row/>" * 200_000] * 70), "unpacks to more than"),
    "xlsx of empty rows": (lambda: in_sheet(*[b"<row/>" * 200_000] * 50), "rows"),
    "xlsx with an endless cell": (
        lambda: in_sheet(b'<row><c t="str"><v>', b"a" * 30 * MB, b"</v></c></row>"),
        "row is longer",
    ),
    "xlsx with an endless row": (
        lambda: in_sheet(b"<row>", b"<c/>" * 9 * MB, b"</row>"),
        "columns",
    ),
    "xlsx with a far cell": (
        lambda: in_sheet(b'<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>'),
        "20,000,000 cells",
    ),
    "xlsx with a far row": (
        lambda: in_sheet(b'<row r="999999999999"><c><v>1</v></c></row>'),
        "rows",
    ),
    "xlsx with endless styles": (
        lambda: workbook_with("xl/styles.xml", b"</cellXfs>", [b"<xf/>" * 9 * MB]),
        "limit",
    ),
}
HARMLESS = {
    "deep xlsx": lambda: in_sheet(b"<a>" * 3 * MB),
    "xlsx with entities": lambda: workbook_with(
        SHEET, b"<worksheet", [b'<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>']
    ),
    "xlsx with a far style": lambda: in_sheet(b'<row r="999999"><c r="XFD999999" s="0"/></row>'),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", BOMBS)
def test_refusal_is_cheap(save, kind):
    make, message = BOMBS[kind]
    assert message in run_capped("scoring.read.runs:read_runs", save(make()))


@pytest.mark.slow
@pytest.mark.parametrize("kind", HARMLESS)
def test_what_a_workbook_need_not_refuse_is_passed_over_cheaply(save, kind):
    path = save(HARMLESS[kind]())
    assert run_capped("scoring.read.runs:read_runs", path) == ""
    assert read_run(path) == {"p": ["a"]}


def test_input_at_the_limits_is_read(save):
    photo, tag = "p" * limits.ID_CHARACTERS, "海" * limits.TAG_CHARACTERS
    line = f"{photo},{tag},".ljust(limits.LINE_CHARACTERS, "x")
    assert read_run(save(f"photo_id,tags,note\n{line}\n")) == {photo: [tag]}
    nested = "[" * (limits.NESTING - 1) + '"\\"[[["' + "]" * (limits.NESTING - 1)
    assert read_run(save(f'{{"photo_id": "p", "tags": ["a"], "note": {nested}}}')) == {"p": ["a"]}


def test_the_manual_states_the_limits(request):
    manual = (
        (request.config.rootpath / "docs" / "file-formats.md")
        .read_text("utf-8")
        .partition("## Limits")[2]
    )
    for name, value in vars(limits).items():
        if name.isupper() and name != "MB":
            assert (f"{value // MB:,} MB" if name.endswith("BYTES") else f"{value:,}") in manual, (
                name
            )
