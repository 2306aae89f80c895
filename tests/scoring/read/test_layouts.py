"""One run reads the same in every layout, and the manual's examples hold."""

import random
import re

import pytest

from scoring import read_gold
from scoring.read.given.hints import Hints
from scoring.read.given.options import ReadOptions
from scoring.read.layouts.table import LAYOUTS
from scoring.read.runs import read_runs
from tests.scoring.read.writers import forms

WORDS = ["sea", "new york", "café", "海", "sun", "label", "route 66", "b&w", "photo", "null", "x"]


def random_run(seed):
    draw = random.Random(seed)
    vocabulary = ["dog", "old town", *draw.sample(WORDS, draw.randint(2, len(WORDS)))]
    draw.shuffle(vocabulary)
    photos = [f"{draw.choice(['p', 'IMG_', '57'])}{n}" for n in draw.sample(range(100, 999), 12)]
    return {photo: draw.sample(vocabulary, len(vocabulary)) for photo in photos}, vocabulary


@pytest.mark.parametrize("seed", range(4))
def test_a_random_run_reads_the_same_in_every_layout(save, seed):
    run, vocabulary = random_run(seed)
    faults = {}
    for (layout, form), content in forms(run, vocabulary).items():
        path = save(content, f"{layout} {form}")
        # Asked for a matrix, the numbers of classes would be taken for scores.
        for asked in [None] if form == "npy of classes" else [None, layout]:
            hints = Hints(ReadOptions(layout=asked), photos=list(run), vocabulary=vocabulary)
            try:
                [read] = read_runs(path, hints=hints)
                hints.unused()
                found = (hints.files[0].layout, dict(read), read.warnings)
            except ValueError as error:
                found = str(error)
            if found != (layout, run, []):
                faults[layout, form, asked] = str(found)[:90] + "…" + str(found)[-230:]
    assert not faults, "\n".join(map(str, faults.items()))


def test_every_layout_of_a_run_is_written():
    written = {layout for layout, _ in forms(*random_run(0))}
    assert written == set(LAYOUTS) - {"qrels", "judgments"}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_manuals_example(save, request, name):
    manual = (request.config.rootpath / "docs" / "file-formats.md").read_text("utf-8")
    summary, example = re.search(
        rf"### `{name}`\n\n(.*?)\.\n\n```\n(.*?)\n```", manual, re.S
    ).groups()
    assert (summary, example) == (LAYOUTS[name].summary, LAYOUTS[name].example)
    path = save({"p1.txt": example} if name == "sidecars" else example)
    if name in ("qrels", "judgments"):
        assert read_gold(path) == {"p1": {"sea", "sun"}}
    else:
        hints = Hints(photos=["p1"] if name == "lines" else None)
        assert read_runs(path, hints=hints) == [{"p1": ["sea", "sun"]}]
        assert hints.files[0].layout == name
