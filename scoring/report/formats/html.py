"""A report as HTML: one body, shown on the study's page and inside the self-contained file."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from scoring.report.formats.layout import Picture, Table, scope
from scoring.report.formats.sections import sections
from scoring.report.model import Report

_PACKAGE = Path(__file__).parents[2]
#: Inside the package when installed from a wheel, beside it in a checkout.
TEMPLATES = (
    (_PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent) / "templates" / "report"
)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.tests["picture"] = lambda block: isinstance(block, Picture)
    return environment


def _render(template: str, report: Report, links: Mapping[str, Mapping[str, str]]) -> str:
    from scoring.report.formats.images import inline_figure

    return (
        _environment()
        .get_template(template)
        .render(
            report=report,
            scope=scope(report),
            sections=sections(report),
            links=links,
            panels=lambda name: [Markup(svg) for svg in inline_figure(report, name)],
        )
    )


def render_body(report: Report, links: Mapping[str, Mapping[str, str]]) -> str:
    """The report for a page that loads report.css.

    `links` gives, per section or figure, addresses by their text.
    """
    return _render("body.html", report, links)


def render_html(report: Report) -> str:
    return _render("file.html", report, {})
