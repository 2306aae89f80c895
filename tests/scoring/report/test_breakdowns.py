"""A study by topic, tag and photo."""

import io

import pytest

from scoring.core.judgment_rows import as_row
from scoring.core.records import JudgmentRecord
from scoring.errors import InputError
from scoring.report.breakdown import TagScore
from scoring.report.browse import browse
from tests.studies import Exporter, photo, pooled_study, random_study, select, study_report


@pytest.fixture
def mixed():
    photos = [
        photo("0-empty", topic="city"),
        photo("1-Coast", "sea:V sun:G car:N", topic="coast", split="test"),
        photo("2-city", "car:G sea:N sun:GN", topic="city"),
        photo("3-half", "sea:G", topic="coast"),
        photo("4-new", topic="coast"),
    ]
    runs = {
        "a": {"1-Coast": "sea sea car", "2-city": "sea car", "3-half": "sea", "4-new": "fog"},
        "b": {"1-Coast": "sun", "2-city": "sun", "3-half": "fog"},
    }
    return pooled_study(photos, runs, normalize="hashtag")


def test_by_tag_counts_the_averaged_photos(mixed):
    rows = study_report(mixed).study.by_tag
    assert [(row.tag, row.good, *row.systems.values()) for row in rows] == [
        ("car", 1, TagScore(2, 2, 1, 0.5, 1), TagScore(0, 0, 0, None, 0)),
        ("sea", 1, TagScore(2, 2, 1, 0.5, 1), TagScore(0, 0, 0, None, 0)),
        ("sun", 1, TagScore(0, 0, 0, None, 0), TagScore(2, 2, 1, 0.5, 1)),
    ]
    rows = {row.tag: row for row in study_report(mixed, unjudged="not-good").study.by_tag}
    assert list(rows) == ["sea", "car", "fog", "sun"]
    assert rows["sea"].systems["a"] == TagScore(3, 3, 2, 2 / 3, 1)
    assert rows["fog"].systems["b"] == TagScore(1, 0, 0, 0, None)


def test_per_photo_values(mixed):
    rows = study_report(mixed, measures=["MRR"]).study.per_photo
    assert [(*row[:3], row.systems["a"]["MRR"], row.systems["b"]["MRR"]) for row in rows] == [
        ("0-empty", "city", "", 0, 0),
        ("1-Coast", "coast", "test", 1, 1),
        ("2-city", "city", "", 0.5, 0),
    ]


@pytest.mark.parametrize(
    ("choice", "found"),
    [
        ({}, "12340"),
        ({"a": "a", "b": "b"}, "21340"),
        ({"a": "a", "b": "b", "unjudged": "not-good"}, "32140"),
        ({"tag": "#FOG"}, "34"),
        ({"tag": "moon"}, ""),
        ({"photo_id": "cOAST"}, "1"),
        ({"state": "judged"}, "12"),
        ({"state": "partly"}, "3"),
        ({"state": "unjudged"}, "4"),
        ({"state": "disputed"}, "2"),
        ({"state": "empty"}, "0"),
        ({"tag": "sea", "photo_id": "-c", "state": "disputed"}, "2"),
    ],
)
def test_the_browser_filters_and_puts_photos_without_tags_last(mixed, choice, found):
    assert "".join(row.id[0] for row in browse(select(mixed), **choice)) == found


def test_the_browser_keeps_to_the_chosen_topic_and_systems(mixed):
    rows = browse(select(mixed, topic="coast", systems=["b"]), tag="fog")
    assert [(row.id, row.scores) for row in rows[:5]] == [("3-half", {"b": None})]


@pytest.mark.parametrize("seed", range(3))
def test_a_topic_is_reported_and_exported_as_a_study_of_its_photos(seed):
    draft = random_study(seed, judged=0.8, overlap=2)
    report, exporter = study_report(draft, topic="city"), Exporter(draft, topic="city")
    draft.photos = [each for each in draft.photos if each.topic == "city"]
    alone = study_report(draft)

    assert (report.systems, report.bounds) == (alone.systems, alone.bounds)
    assert report.warnings == alone.warnings
    assert report.study.as_dict() == alone.study.as_dict() | {"topic": "city"}
    assert 'on the topic "city"' in exporter.qrels().summary
    for kind in ("qrels", "runs", "pool"):
        ours, theirs = (getattr(each, kind)().files for each in (exporter, Exporter(draft)))
        assert [*map("".join, ours.values())] == [*map("".join, theirs.values())]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"topic": "moon"}, 'no topic "moon". Its topics are "city", "coast"'),
        ({"topic": "city", "split": "test"}, 'split "test" has no photo of the topic "city"'),
    ],
)
def test_a_topic_without_photos_is_refused(mixed, choice, message):
    with pytest.raises(InputError, match=message):
        study_report(mixed, **choice)


@pytest.mark.parametrize(
    "choice",
    [{}, {"unjudged": "skip", "split": "test"}, {"unjudged": "not-good", "systems": ["b"]}],
)
def test_an_export_knows_its_lines_and_photos_before_it_is_made(choice):
    draft = random_study(2, judged=0.6, overlap=2)
    records = [
        as_row(JudgmentRecord(each.id, tag, vote.grade, assessor=vote.assessor))
        for each in draft.photos
        for tag, votes in each.votes.items()
        for vote in votes
    ]
    exporter = Exporter(draft, **choice)
    for export in (exporter.qrels(), exporter.runs(), exporter.pool(), exporter.judgments(records)):
        is_table = next(iter(export.files)).endswith(".csv")
        text = "".join(piece for pieces in export.files.values() for piece in pieces)
        lines = list(io.StringIO(text))[1 if is_table else 0 :]
        assert export.lines == len(lines)
        if "pool.csv" not in export.files:
            assert export.photos == len({line.split("," if is_table else " ")[0] for line in lines})
