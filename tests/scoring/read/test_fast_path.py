"""Whatever the fast reader returns is what the plain reader returns."""

import random
from decimal import Decimal
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.read.fast import coding, lines
from scoring.read.fast import table as fast_table
from scoring.read.runs import read_runs
from scoring.read.text.source import Source
from scoring.read.trec import fast, plain

names = st.one_of(
    st.sampled_from(
        [
            "a",
            "b",
            "ab",
            "12345678",
            "123456789",
            "x" * 40,
            "x" * 41,
            "海",
            "é",
            "a#",
            "%20",
            "a\xa0b",
        ]
    ),
    st.text("ab#~é", min_size=1, max_size=20).map("t{}".format),
)
scores = st.one_of(
    st.integers(-1000, 1000).map(str),
    st.floats(-1e4, 1e4).map("{:.6f}".format),
    st.floats(allow_nan=False).map(repr),
    st.floats(0, 1).map("{:.20f}".format),
    st.from_regex(r"-?[0-9]{0,12}\.[0-9]{1,14}|[0-9]{1,26}\.?", fullmatch=True),
)
faults = st.sampled_from(
    [
        *" \t\n\r#.-+_,eE0x\0\x0b\x1c\x85\ufeff\u3000",
        "nan",
        "inf",
        "\r\n",
        " 1 ",
        "y" * 300,
        "١",
        "\n# note\n",
        "",
    ]
)


@st.composite
def files(draw, kind):
    rows = draw(
        st.lists(st.tuples(names, names, st.integers(-2, 120), scores), min_size=1, max_size=25)
    )
    if draw(st.booleans()):
        rows.sort()
    gap, end = (
        draw(st.sampled_from([" ", "\t", " \t "])),
        draw(st.sampled_from(["\n", "\r\n", " \n", "\n\n"])),
    )
    fields = [
        (p, "Q0", t, str(n), s, "sys") if kind == "run" else (p, "0", t, str(n))
        for p, t, n, s in rows
    ]
    return (
        draw(st.sampled_from(["", "\ufeff"]))
        + end.join(map(gap.join, fields))
        + draw(st.sampled_from(["", end]))
    )


def columns(entries):
    coded = [
        (c.texts, c.codes.tolist()) for c in (entries.photos, entries.tags, entries.systems) if c
    ]
    return (
        coded,
        [value.hex() for value in entries.values.tolist()],
        entries.source.notes,
        entries.source.warnings,
    )


def agree(path, kind, chunk=1 << 19):
    """Whether the fast reader took the file. If it did, the plain one must read the same."""
    with mock.patch.object(lines, "CHUNK", chunk):
        quick = getattr(fast, f"read_{kind}")(Source(path))
    if quick:
        assert columns(quick) == columns(getattr(plain, f"read_{kind}")(Source(path)))
    return bool(quick)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fast") / "file"


@pytest.mark.parametrize("kind", ["run", "qrels"])
@given(data=st.data(), chunk=st.sampled_from([7, 64, 300, 1 << 16]))
def test_regular_files_take_the_fast_path(path, kind, data, chunk):
    path.write_bytes(data.draw(files(kind)).encode())
    assert agree(path, kind, chunk)


@pytest.mark.parametrize("kind", ["run", "qrels"])
@settings(max_examples=150)
@given(data=st.data(), chunk=st.sampled_from([64, 1 << 16]))
def test_damaged_files_are_read_alike_or_handed_over(path, kind, data, chunk):
    text = data.draw(files(kind))
    for _ in range(data.draw(st.integers(1, 2))):
        place = data.draw(st.integers(0, len(text)))
        text = text[:place] + data.draw(faults) + text[place + data.draw(st.integers(0, 2)) :]
    path.write_bytes(text.encode())
    agree(path, kind, chunk)


@pytest.mark.parametrize(
    "score", ["nan", "1_0", ".", "-", "-.", "1.2.3", "1..2", "--1", "1-", "0x10", "1e", "1,5"]
)
@pytest.mark.parametrize("neighbour", ["1", "1.2", "0.1234567890123456789"])
def test_what_is_no_plain_number_is_handed_over(save, score, neighbour):
    assert not agree(save(f"p Q0 a 1 {neighbour} s\np Q0 b 2 {score} s\n"), "run")


def test_numbers_near_a_rounding_boundary_round_as_float_does(save):
    draw, texts = (
        random.Random(0),
        ["9007199254740993", "4503599627370496.5", "4503599627370497.5", "-0.0", "5."],
    )
    for _ in range(10_000):
        value = draw.random() * 10.0 ** draw.randint(-4, 17)
        halfway = (Decimal(value) + Decimal(float(np.nextafter(value, np.inf)))) / 2
        texts += [repr(value), f"{halfway:f}"[: draw.randint(17, 23)]]
    assert agree(save("".join(f"p Q0 t 1 {text} s\n" for text in texts)), "run")


@pytest.mark.parametrize("shuffled", [False, True])
def test_many_ids_across_chunks(save, shuffled):
    rows = [f"photo/{n // 3} 0 {'tag' * (n // 9000 + 1)}{n % 7001} 1\n" for n in range(30_000)]
    rows += rows[:5]
    if shuffled:
        random.Random(0).shuffle(rows)
    assert agree(save("".join(rows)), "qrels", 1 << 14)


def test_equal_hashes_do_not_make_fields_equal(save):
    with mock.patch.object(coding, "_hash", lambda words: np.zeros(len(words), np.uint64)):
        assert agree(save("".join(f"p{n // 2} 0 t{n % 30} 1\n" for n in range(90))), "qrels", 256)
        assert not agree(save("".join(f"p 0 t{n} 1\n" for n in range(300))), "qrels")


def test_submitted_runs_take_the_fast_path(reference):
    assert agree(reference / "trec_eval/results.test", "run")
    assert agree(reference / "robust03/runs/input.InexpC2.gz", "run")
    assert not agree(reference / "trec_eval/results.trunc", "run")


def outcome(path):
    try:
        return [(run.name, list(run.items()), run.notes, run.warnings) for run in read_runs(path)]
    except InputError as error:
        return str(error)


def random_table(draw):
    header = [
        "photo_id",
        "tag",
        *draw.sample(["rank", "score", "system", "note"], draw.randint(0, 2)),
    ]
    draw.shuffle(header)
    texts, quote = ["a", "b", "a b", " a", "é", "海" * 9, "0012", "'=1"], draw.choice(["", '"'])
    rows = [header] + [
        [
            str(round(draw.random() * 99, draw.randrange(18)))
            if name in ("rank", "score")
            else quote + draw.choice(texts) + quote
            for name in header
        ]
        for _ in range(draw.randint(1, 12))
    ]
    end = draw.choice(["\n", "\r\n"])
    return (
        draw.choice(["", "\ufeff"])
        + end.join(map(draw.choice(",;\t").join, rows))
        + draw.choice(["", end])
    )


def test_tables_read_alike_on_both_paths(save):
    real, taken = fast_table.read_columns, []
    damage = [
        *'",;\t\n\r _.-\ufeff',
        '""',
        "\n\n",
        "\nTotal,1\n",
        "\nphoto_id,tag\n",
        "nan",
        "x" * 300,
        "",
    ]
    for seed in range(600):
        draw = random.Random(seed)
        text = random_table(draw)
        for _ in range(seed % 3):
            place = draw.randint(len(text) // 3, len(text))
            text = text[:place] + draw.choice(damage) + text[place + draw.randint(0, 2) :]
        path, results = save(text), []
        with mock.patch.object(fast_table, "read_columns", return_value=None):
            expected = outcome(path)
        with (
            mock.patch.object(
                fast_table,
                "read_columns",
                lambda *given, to=results: to.append(real(*given)) or to[0],
            ),
            mock.patch.object(lines, "CHUNK", draw.choice([48, 1 << 16])),
        ):
            assert outcome(path) == expected, text
        taken.append(any(results))
    assert all(taken[::3])
    assert 0 < sum(taken[1::3]) < len(taken[1::3])
