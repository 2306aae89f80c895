from tabulate import tabulate

from scoring.support.tables import aligned, text_table


def test_text_stays_as_it_was_typed():
    cells = ["007", "1e5", "1.50", "1,000", "nan", "True"]
    assert text_table([["Id"], *([cell] for cell in cells)]).splitlines()[2:] == cells


def test_control_characters_do_not_reach_the_terminal():
    lines = text_table([["a\tb"], ["\x1b[2J"], ["two\nlines"], ["\x01"]]).splitlines()
    assert [lines[0], *lines[2:]] == ["a\\tb", "\\x1b[2J", "two\\nlines", "\\x01"]


def test_labels_are_set_left_and_the_rest_right_whatever_their_width():
    assert text_table([["Tag", "N"], ["海海海", 5], ["e\u0301", 1200]], labels=1).splitlines() == [
        "Tag        N",
        "------  ----",
        "海海海     5",
        "e\u0301       1200",
    ]


def test_tables_without_rows():
    assert text_table([]) == ""
    assert text_table([["System", "Photos"]], labels=1).split()[:2] == ["System", "Photos"]


def test_narrow_text_is_aligned_as_tabulate_would():
    rows = [["System", "", "MRR"], ["café ", "a b", "0.10–0.25"], ["", "", "−1"], ["x", "", ""]]
    sides = ["left", "left", "right"]
    expected = tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True)
    assert aligned(rows, 2) == expected.split("\n")
    assert aligned([["海", "1"], ["abc", "22"]], 1) == ["海    1", "abc  22"]
