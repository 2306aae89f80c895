import csv
import io
import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from scoring.errors import InputError
from scoring.report.formats import CSV_TABLES, FORMATS, render
from scoring.report.formats.figures import figure_names
from scoring.report.formats.images import figure_file
from scoring.report.options import ComparisonOptions
from tests.studies import AWKWARD_NAMES, photo, pooled_study, random_study, study_report

NAMES = [*AWKWARD_NAMES, "$x^2$ \\input{x}", "_a--b~", "[1] 東京 é"]


@pytest.fixture(scope="module")
def report():
    return study_report(random_study(systems=NAMES, judged=0.7, overlap=2, depth=12))


def clear_order(**options):
    photos = [photo(str(n), "a:G b:N c:N") for n in range(30)]
    rankings = {"best": "a b c", "middle": "b a c", "worst": "c b a"}
    runs = {name: {p.id: tags for p in photos} for name, tags in rankings.items()}
    return study_report(pooled_study(photos, runs), options=ComparisonOptions(**options))


def test_json_has_the_promised_shape(report):
    found = json.loads(render(report, "json"))
    assert (found["photos"], found["depth"], found["provisional"]) == (report.photos, 12, True)
    assert list(found["systems"]["<b>"]) == ["MRR", "S@1", "S@5", "P@5"]
    assert {"a", "b", "measure", "difference", "p", "p_adjusted"} <= found["comparisons"][0].keys()
    assert found["agreement"]["alpha_ordinal"] == report.study.agreement.alpha_ordinal
    assert found["warnings"] == report.warnings


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_depth_and_marks_a_provisional_report_with_its_bounds(
    report, format
):
    text = render(report, format)
    assert re.search(r'provisional": true|, provisional|,12,true', text)
    assert re.search(r'depth"?:? 12|,12,true', text)
    for bound in report.bounds["<b>"]["MRR"]:
        assert (repr(bound) if format in ("json", "csv") else f"{bound:.4f}") in text


@pytest.mark.parametrize("format", [*FORMATS, "methods"])
@pytest.mark.parametrize("grades", ["", "sea:D", "sea:GG"])
def test_a_study_of_one_photo_and_one_system_has_no_nan(format, grades):
    text = render(
        study_report(pooled_study([photo("1", grades)], {"a": {"1": "sea"}}, depth=1)),
        format,
        full=True,
    )
    assert text.endswith("\n")
    assert not re.search(r"\b(nan|NaN|None|inf)\b", text)


@pytest.mark.parametrize("table", CSV_TABLES)
def test_csv_holds_fractions_and_no_formula(report, table):
    rows = list(csv.DictReader(io.StringIO(render(report, "csv", table=table))))
    cells = {cell for row in rows for cell in row.values()}
    assert {"'=1+1", "<b>", "50%_a&b"} <= cells
    assert "=1+1" not in cells
    if table == "scores":
        assert [float(row["P@5"]) for row in rows] == [
            row["P@5"] for row in report.systems.values()
        ]


def test_html_is_self_contained_and_keeps_names_as_text(report):
    html = render(report, "html")
    assert "<b>" not in html and "&lt;b&gt;" in html and "50%_a&amp;b" in html
    assert html.count("<svg") == 10
    assert not re.search(r'<script|<link| src=| style=|href="[^#]|url\([^#]', html)
    ids = re.findall(r' id="([^"]+)"', html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', html)) <= set(ids)


def test_the_terminal_obeys_no_name_and_lines_up_wide_characters():
    runs = {name: {"1": "sea"} for name in ("\x1b[2J", "東京")}
    lines = render(study_report(pooled_study([photo("1", "sea:G")], runs)), "table").splitlines()
    assert r"\x1b[2J  1.0000  1.0000  1.0000  0.2000" in lines
    assert "東京     1.0000  1.0000  1.0000  0.2000" in lines


def test_latex_marks_the_best_and_whom_it_beats():
    assert r"(a) best & \textbf{1.0000}$^{\mathrm{bc}}$" in render(clear_order(), "latex")
    assert r"(c) worst & 0.3333 & 0.0000 & \textbf{1.0000} &" in render(clear_order(), "latex")
    text = render(clear_order(baseline="middle"), "latex")
    assert r"best & \textbf{1.0000}$^{\mathrm{\uparrow}}$" in text
    assert r"middle & 0.5000 &" in text
    assert r"worst & 0.3333$^{\mathrm{\downarrow}}$" in text


@pytest.mark.parametrize(
    ("baseline", "verdict"),
    [
        (None, "its lead over every other system is significant."),
        ("worst", "its lead over the baseline is significant."),
    ],
)
def test_the_verdict(baseline, verdict):
    assert f"best has the highest MRR, and {verdict}" in render(
        clear_order(baseline=baseline), "table"
    )


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)
def test_latex_compiles_and_prints_the_names(report, tmp_path):
    with_baseline = study_report(
        random_study(systems=NAMES), options=ComparisonOptions(baseline="50%_a&b")
    )
    tables = render(report, "latex") + render(with_baseline, "latex")
    source = r"\documentclass{article}\usepackage{booktabs}"
    source += rf"\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"],
        cwd=tmp_path,
        check=True,
        stdin=subprocess.DEVNULL,
    )
    text = subprocess.run(
        ["pdftotext", "paper.pdf", "-"], cwd=tmp_path, check=True, capture_output=True
    ).stdout.decode()
    for words in ["=1+1", "<b>", "50%", "a&b", r"\input{x}", "a--b", "U+6771"]:
        assert words in text


@pytest.mark.parametrize("name", ["scores", "curves", "classes"])
def test_figures_keep_names_as_text_and_are_repeatable(report, name):
    svg, pdf = figure_file(report, name, "svg"), figure_file(report, name, "pdf")
    labels = {
        element.text
        for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    }
    assert set(NAMES) <= labels
    assert any("depth 12, provisional" in label for label in labels)
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf and b"CreationDate" not in pdf
    assert svg == figure_file(report, name, "svg")


def test_a_figure_without_data_is_refused():
    assert figure_names(clear_order()) == ["scores", "curves"]
    with pytest.raises(InputError, match='no figure "classes"'):
        figure_file(clear_order(), "classes", "svg")


def test_comparing_runs_loads_no_heavy_library():
    code = """
import sys
from scoring.core.hits import find_hits
from scoring.core.measures import parse_measure
from scoring.report.compare import compare_runs
from scoring.report.formats import render
hits = {name: find_hits([[name], ["a"], ["b"]], [{"a"}] * 3) for name in "ab"}
report = compare_runs(hits, [parse_measure("precision@1")])
print(*(render(report, format) for format in ("table", "json", "csv", "latex")))
sys.exit(", ".join({"scipy", "matplotlib", "jinja2", "django"} & set(sys.modules)) or 0)
"""
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "66.67%" in done.stdout
