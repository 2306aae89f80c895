"""Predictions, in the layouts of runs and of labels."""

import numpy as np
import pytest

from scoring.read.given.hints import Hints
from scoring.read.predictions import read_predictions


def scores_in(path, **hints):
    [found] = read_predictions(path, hints=Hints(**hints))
    names = [
        (photo, tag) for photo, tags in zip(found.photos, found.lists, strict=True) for tag in tags
    ]
    return dict(zip(names, found.scores.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "sea", "sun"),
    [
        ("photo_id,tag,score\np1,sun,-2.5\np1,sea,0.5\n", 0.5, -2.5),
        ("photo_id,tag,score\np1,sun,3\np1,sea,3\n", 3, 3),
        ("photo_id;tag;score\np1;sun;0,25\np1;sea;0,5\n", 0.5, 0.25),
        ("photo_id,tag,label\np1,sun,0\np1,sea,1\n", 1, 0),
        ("photo_id,tag,grade\np1,sun,not good\np1,sea,very good\n", 2, 0),
        ("photo_id,tag,relevant\np1,sun,no\np1,sea,yes\n", 1, 0),
        ("photo_id,tag,rank\np1,sun,2\np1,sea,1\n", -1, -2),
        ("photo_id,tag,rank,score\np1,sun,2,0.25\np1,sea,1,0.5\n", 0.5, 0.25),
        ("photo_id,tag,score\np1,sun,nan\np1,sea,0.5\n", 0.5, np.nan),
        ("photo_id,tag,score\np1,sun,\np1,sea,0.5\n", 0.5, np.nan),
        ("p1 0 sun 0\np1 0 sea 1\n", 1, 0),
        ("p1 Q0 sea 1 0.5 clip\np1 Q0 sun 2 0.25 clip\n", 0.5, 0.25),
        ("photo_id,sun,sea\np1,0.25,0.5\n", 0.5, 0.25),
        ('{"p1": {"sun": 0.25, "sea": 0.5}}', 0.5, 0.25),
        ('{"p1": ["sea", "sun"]}', -1, -2),
    ],
)
def test_a_better_tag_gets_the_higher_score(tmp_path, text, sea, sun):
    (path := tmp_path / "clip.txt").write_text(text)
    assert scores_in(path) == pytest.approx({("p1", "sea"): sea, ("p1", "sun"): sun}, nan_ok=True)


def test_a_matrix_keeps_its_scores_and_infinity_becomes_a_number(tmp_path):
    np.save(path := tmp_path / "clip.npy", [[0.25, -np.inf], [0.5, 0.75]])
    assert scores_in(path, photos=["p1", "p2"], vocabulary=["sea", "sun"]) == {
        ("p1", "sea"): 0.25,
        ("p1", "sun"): -1e30,
        ("p2", "sea"): 0.5,
        ("p2", "sun"): 0.75,
    }
