"""What a reader is shown: the order, the signs, the widths, and which numbers lead."""

import re

import pytest
from matplotlib.figure import Figure

from scoring.cli import main
from scoring.report.details import StudyDetails
from scoring.report.formats import render
from scoring.report.formats.differences import pairs
from scoring.report.formats.figures import plan
from scoring.report.formats.html import render_blocks
from scoring.report.formats.summary import summary
from scoring.report.formats.tags import sorted_lines, tag_lines
from tests.studies import photo, pooled_study, random_study, study_report

RANKINGS = {"a-worst": "c b a", "b-best": "a b c", "c-middle": "b a c"}
LONG_NAMES = [f"siglip_base_patch16_224_finetuned_lr0.0003_seed{n}" for n in range(12)]


def ordered(photos):
    runs = {name: {p.id: tags for p in photos} for name, tags in RANKINGS.items()}
    return study_report(pooled_study(photos, runs))


@pytest.fixture(scope="module")
def finished():
    """One photo is of tag class I, and 29 of class II."""
    return ordered([photo(str(n), "a:G b:N c:N", tags=["x", "y"][: 1 + n]) for n in range(30)])


@pytest.fixture(scope="module")
def unfinished():
    """All 30 easy photos are judged, and 30 of 90 hard ones: S@1 is 1/2 so far, and ends at 1/4."""
    easy = [photo(f"e{n}", "a:G b:N c:N", topic="easy") for n in range(30)]
    hard = [photo(f"h{n}", "a:N b:N c:N" if n < 30 else "", topic="hard") for n in range(90)]
    return ordered(easy + hard)


def drawn(report, figure):
    found = []
    for panel in plan(report, figure).panels:
        found.append(Figure().add_subplot())
        panel.draw(found[-1])
    return found


@pytest.mark.parametrize("format", ["table", "html"])
def test_the_best_system_comes_first(finished, format):
    text = render(finished, format).partition("System")[2]
    assert re.findall(r"\w-(?:worst|best|middle)", text)[:3] == ["b-best", "c-middle", "a-worst"]


def test_a_winner_has_a_positive_difference_and_the_photos_that_it_won(finished):
    assert [(p.a, p.b, p.difference, p.wins, p.losses) for p in pairs(finished, "MRR")] == [
        ("b-best", "c-middle", pytest.approx(1 / 2), 30, 0),
        ("b-best", "a-worst", pytest.approx(2 / 3), 30, 0),
        ("c-middle", "a-worst", pytest.approx(1 / 6), 30, 0),
    ]
    for pair in pairs(study_report(random_study()), "P@5"):
        assert pair.interval[0] < pair.difference < pair.interval[1]


@pytest.mark.parametrize("judged", [1, 0.7, 0])
def test_the_terminal_fits_one_screen(judged):
    report = study_report(random_study(systems=["sum", "sum+", "vote", "vote+"], judged=judged))
    lines = render(report, "table").splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80


def test_the_full_terminal_report_is_no_wider_and_breaks_no_name():
    measures = ["MRR", "S@1", "S@5", "P@5", "MAP", "nDCG@10", "bpref", "F1@5", "Judged@10"]
    draft = random_study(systems=LONG_NAMES, judged=0.7, overlap=2)
    text = render(study_report(draft, measures=measures), "table", full=True)
    assert max(map(len, text.splitlines())) <= 80
    assert set(re.findall(r"siglip[\w.]*\w", text)) == set(LONG_NAMES)


@pytest.mark.parametrize("format", ["table", "html", "latex"])
def test_estimates_lead_while_a_study_is_unfinished(unfinished, format):
    assert unfinished.systems["b-best"]["S@1"] == 0.5
    text = render(unfinished, format).partition("System")[2].partition("b-best")[2]
    assert re.search(r"\d\.\d{4}", text)[0] == "0.2500"
    assert "estimates from 60 of 120 photos" in render(unfinished, format)


def test_the_figure_shows_the_estimates_with_one_scale_for_every_panel(unfinished):
    panels = drawn(unfinished, "scores")
    assert {panel.get_xlim() for panel in panels} == {(0, 0.8)}
    assert panels[1].get_title() == "S@1, estimated"
    dots = [line.get_xdata()[0] for line in panels[1].lines if len(line.get_xdata()) == 1]
    assert dots == [pytest.approx(0.25), 0, 0]


def test_the_class_chart_joins_nothing_and_marks_a_class_of_few_photos(finished):
    marks = drawn(finished, "classes")[0].lines
    assert {len(mark.get_xdata()) for mark in marks} == {1}
    assert {(round(m.get_xdata()[0]), m.get_fillstyle()) for m in marks} == {
        (0, "none"),
        (1, "full"),
    }


def test_the_summary_computes_no_other_part(monkeypatch):
    for part in ("by_class", "by_tag", "wrong_tags", "exact_match", "sensitivity", "reusability"):
        monkeypatch.delattr(StudyDetails, part)
    report = study_report(random_study(judged=0.7))
    html = render_blocks(report, "summary", summary(report))
    assert "<table" in html and "<svg" not in html


def test_the_table_by_tag_sorts_and_keeps_missing_values_last():
    photos = [photo("1", "sea:G sun:N"), photo("2", "sea:N sun:G")]
    runs = {"a": {"1": "sea", "2": "sea"}, "b": {"1": "sun", "2": "sun"}}
    runs["c"] = {"1": "sea"}
    lines = tag_lines(study_report(pooled_study(photos, runs)))
    for descending, first in [
        (True, ("sea", "c", 1, 1, 1, 1)),
        (False, ("sea", "a", 2, 1, 0.5, 1)),
    ]:
        found = sorted_lines(lines, "precision", descending=descending)
        assert found[0][:6] == first
        assert [(line.precision, line.recall) for line in found[3:]] == [(None, 0)] * 3


@pytest.mark.parametrize("format", ["table", "html", "latex"])
def test_score_shows_how_much_of_a_new_run_is_judged(tmp_path, monkeypatch, capsys, format):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qrels").write_text("1 0 car 0\n1 0 sea 1\n")
    (tmp_path / "old.json").write_text('{"1": ["car", "sea"]}')
    (tmp_path / "new.json").write_text('{"1": ["sky", "sun", "car", "sea"]}')
    main(["qrels", "old.json", "new.json", "-m", "MRR", "--format", format])
    text = capsys.readouterr().out
    assert re.search("0.2500( to |--)1.0000", text)
    assert re.search(r"\b50.0\\?%", text)
    assert not re.search("<strong>|textbf", text)
