"""The output formats of a report.

Each is imported when first used, so that scoring a run stays quick.
"""

from scoring.errors import InputError, printable, quoted
from scoring.report.model import Report

FORMATS = ("table", "json", "csv", "latex", "html")
CSV_TABLES = ("scores", "comparisons", "groups", "curves", "tags")


def render(report: Report, format: str, *, table: str = "scores", full: bool = False) -> str:
    """`report` in one of FORMATS, or its `methods` paragraph.

    `table` is for CSV, `full` for the terminal.
    """
    if format == "table":
        from scoring.report.formats.terminal import render_terminal

        return render_terminal(report, full=full)
    if format in ("json", "csv"):
        from scoring.report.formats.data import render_csv, render_json

        return render_json(report) if format == "json" else render_csv(report, table)
    if format == "latex":
        from scoring.report.formats.latex import render_latex

        return render_latex(report)
    if format == "html":
        from scoring.report.formats.html import render_html

        return render_html(report)
    if format == "methods":
        return printable(report.methods) + "\n"
    raise InputError(
        f"{quoted(format)} is not a format. Use one of {', '.join(FORMATS)} or methods."
    )
