"""Errors give the file, the line, the cause and the remedy."""

import gzip

import pytest

from scoring import InputError, read_gold, read_run
from scoring.read.judgments import read_judgments
from tests.scoring.read.test_saved_files import workbook

GOOD = "p Q0 a 1 3 mine\n"
RUNS = [
    (GOOD + "p Q0 b 2 NaN mine\n", 2, 'score is "NaN", not a number'),
    ("photo_id,tag,score\np,a,1\n\np,b,nan\n", 4, 'score is "nan"'),
    ("photo_id,tag,score\np,a,1\np,b,\n", 3, "score is empty"),
    ("photo_id,tag,score\np,a,1_0\n", 2, "not a number"),
    ('photo_id,tag,score\np,a,"1,234"\np,b,999\n', 2, "decimal comma or a thousands separator"),
    ('photo_id,note,tag,rank\np,"two\nlines",a,1\np,,b,2nd\n', 4, 'rank is "2nd"'),
    ('{"p": {"a": 0.5},\n "q": {"a": NaN}}', 2, 'score is "NaN"'),
    ('{"p": {"a": null}}', 1, "not a number"),
    (
        '[\n{"photo_id": "p", "tag": "a", "score": 1},\n'
        '{"photo_id": "p", "tag": "b", "score": null}]',
        3,
        "score is",
    ),
    (GOOD + "p Q0 new york 2 2 mine\n", 2, "columns have shifted"),
    (GOOD + "p Q0 route 66 2 2 mine\n", 2, "columns have shifted"),
    ("p Q0 route 66 2 2 mine\n" + GOOD, 1, "columns have shifted"),
    ("p Q0 route 66 2 2 mine\n", 1, "columns have shifted"),
    ("p Q0 new york 2 2 mine\n", 1, "columns have shifted"),
    ("p Q0 a 1 2 7\np Q0 route 66 2 7 7\n", 2, "columns have shifted"),
    (GOOD + "p Q0 b 1 2 mine 2 2 mine\n", 2, "columns have shifted"),
    (GOOD + "p Q0 route 66 2 2\n", 2, "columns have shifted"),
    (GOOD + "my photo Q0 b 2 2 mine\n", 2, "columns have shifted"),
    (GOOD + "p Q0 2 2 mine\n" + GOOD, 2, "5 columns, not the 6"),
    ("photo_id,tag\n1,a\n5.75E+09,b\n", 3, "spreadsheet has rounded"),
    ("photo_id;tags\n5,75E+09;b\n", 2, "spreadsheet has rounded"),
    ("1e+05 Q0 a 1 1 s\n", 1, "spreadsheet has rounded"),
    ('{"photo_id": 5.75e9, "tags": ["a"]}', 1, "spreadsheet has rounded"),
    (workbook([["photo_id", "tag"], [1234567890123456789, "a"]]), 2, "spreadsheet has rounded"),
    ("photo_id,tag,rank\np,a,1\np,b,1\n", 3, 'two tags at rank 1: "b" here and "a" on line 2'),
    ("photo_id,tags\np,a b\np,b a\n", 3, "other tags on line 2"),
    ('{"p": ["a"],\n "p": ["b"]}', 2, '"p" is given twice'),
    ('{"o": {"a": 1},\n"p": {"a": 1,\n "a": 2}}', 3, '"a" is given twice'),
    ('{"id": "p", "tags": ["a"]}\n{"id": "p", "tags": ["b"]}\n', 2, "other tags on line 1"),
    ("photo_id,tag,Tag\np,a,b\n", 1, "two columns are named"),
    ("p 0 a 1\n", 1, "gold and run are swapped"),
    ("photo_id,tag,grade\np,a,good\n", 1, "gold and run are swapped"),
    ("photo_id,gold_tags\np,a\n", 1, "gold and run are swapped"),
    ("", None, "empty"),
    (b"\xef\xbb\xbf\r\n", None, "empty"),
    ("photo_id,tag\n", None, "no photos"),
    ("{}", None, "no photos"),
    ("[]", None, "no photos"),
    (GOOD + "p Q0 b 2", 2, "cut off"),
    (GOOD + "p Q0 b 2 2 mi", 2, "cut off"),
    ("p Q0 a 1 3 mine\nq", 2, "cut off"),
    ("photo_id,rank,tag\np,1,a\np,2", 3, "cut off"),
    ('photo_id,tags\np,"a, b"\nq,"c, d', 3, "cut off"),
    ('photo_id,tag\np,"a\np,b\np,"c"\n', 2, "quotation mark"),
    ('{"p": ["a"],\n"q": ["b"', 2, "cut off"),
    ('{"id": "p", "tags": ["a"]}\n{"id": "q", "ta', 2, "cut off"),
    (gzip.compress(GOOD.encode() * 9)[:-9], None, "cut off"),
    (workbook([["photo_id", "tag"]])[:-99], None, "cut off"),
    ("photo_id,tag\np,海\np,海".encode()[:-1], 3, "cut off"),
    ("photo_id,tag\np,é\n".encode() + "p,é\n".encode("cp1252"), 3, "mixed encodings"),
    ("photo_id,tags\np,\"['a', 'b', ...]\"\n", 2, "not a whole list"),
    ("photo_id,tags\np,a,b\n", 2, "3 cells, but the header has 2"),
    ("photo_id,tag\np,a\n,b\n", 3, "photo id is empty"),
    ("photo_id,tag\np,a\np,\n", 3, "tag is empty"),
    ("photo_id,tag\np,a\np,\0\n", 3, "binary"),
    ('{"p": ["a\\u0000"]}', 1, "broken character"),
    ('{"p": ["a"],\n"\\ud800": ["a"]}', 2, "broken character"),
    ('{"p": [["a", "b", "c"]]}', 1, "where a tag should"),
    ('{"id": "p", "tags": ["a", "b"], "scores": [1]}', 1, "2 tags but 1 score"),
    ("{'p': ['a']}", 1, "double quotes"),
    ('// mine\n{"p": ["a"]}', 1, "no comments"),
    ("sea sun\nsky\n", 1, "--ids"),
    ("p,sea\nq,sun\n", 1, "header"),
    (",snapshot,tag\n0,p,a\n", 1, "header"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", None, "old or password-protected Excel"),
    ("system,photo_id,tag\na,p,x\nb,p,y\n", None, 'several systems ("a", "b")'),
    (f"photo_id,tag\np,a\np,{'x' * 501}\n", 3, "limit is 500"),
    (f"{GOOD}{'x' * 501} Q0 a 1 1 mine\n", 2, "limit is 500"),
]
GOLD = [
    ("p 0 a 1\np 0 new york 1\n", 2, "columns have shifted"),
    ("p 0 route 66 1\n", 1, "columns have shifted"),
    ("p 0 a 1\np 0 b good\n", 2, "not a number"),
    ("p 0 a 1\n# note\nq 0 a 1\np 0 a 0\n", 4, "label 0 here and 1 on line 1"),
    ("p 0 a 1\np 0 b", 2, "cut off"),
    ("photo_id,tag,relevance\np,a,1\np,a,2\n", 3, "label 2 here and 1 on line 2"),
    ("# only a comment\n", 1, "header"),
]
JUDGMENTS = [
    ("photo_id,tag,grade\np,a,good\np,b,2\n", 3, "is a number"),
    ("photo_id,tag,grade\np,a,fine\n", 2, "not a grade"),
    ("photo_id,tag,grade\np,a,good\np,a,not_good\n", 3, "not_good here and good on line 2"),
    ("photo_id,tag,grade,late\np,a,good,perhaps\n", 2, "true or false"),
    ("photo_id,tag,grade,judged_at\np,a,good,01/02/2024\n", 2, "judged_at"),
    ("photo_id,tag,grade\np,a,\n", None, "no grades"),
    ("photo_id,tag\np,a\n", 1, "photo_id and tag and grade"),
    ("p 0 a 1\np 0 a 0\n", 2, "on line 1"),
    (GOOD, 1, "this is a run"),
]
CASES = [
    (read, *case)
    for read, cases in {read_run: RUNS, read_gold: GOLD, read_judgments: JUDGMENTS}.items()
    for case in cases
]


@pytest.mark.parametrize(
    ("read", "content", "line", "cause"), CASES, ids=[f"{n} {c[3]}" for n, c in enumerate(CASES)]
)
def test_error(save, read, content, line, cause):
    with pytest.raises(InputError) as raised:
        read(path := save(content))
    assert (raised.value.file, raised.value.line) == (str(path), line), raised.value
    assert cause in raised.value.problem
    assert ". " in raised.value.problem, "a second sentence gives the remedy"


@pytest.mark.parametrize(
    ("text", "ids", "message"),
    [
        ("a\nb\n", "x\ny\nz\n", "it has 2 lines of tags, but .*ids has 3 ids"),
        ("a\n\nb\nc\nd\n", "x\ny\n", "it has 5 lines of tags"),
        ('[["a"], ["b"]]', "x\n", "it has 2 lists of tags"),
        ("a\nb\n", "x\nx\n", 'ids, line 2: the id "x" is also on line 1'),
    ],
)
def test_lines_that_do_not_fit_their_ids(save, text, ids, message):
    with pytest.raises(InputError, match=message):
        read_run(save(text), ids=save(ids, "ids"))


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_run(tmp_path / "absent")
    with pytest.raises(InputError, match="is a folder"):
        read_run(tmp_path)


def test_a_minimum_grade_needs_labels(save):
    with pytest.raises(InputError, match="no labels"):
        read_gold(save("photo_id,tags\np,a\n"), min_grade=2)
