"""A report as HTML: one part for the study's page, or all of them in a self-contained file."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from scoring.report.formats.layout import Block, scope
from scoring.report.formats.parts import PARTS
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
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment


def _panels(report: Report, figure: str) -> list[Markup]:
    # matplotlib is slow to load, and most parts have no figure.
    from scoring.report.formats.images import inline_figure

    return [Markup(svg) for svg in inline_figure(report, figure)]


def render_blocks(
    report: Report,
    key: str,
    blocks: Iterable[Block],
    figure_link: Callable[[str, str], str] | None = None,
) -> Markup:
    """For a page that loads report.css. `key` starts the ids of the elements.

    `figure_link` gives the address of a figure in a format.
    """
    template = _environment().get_template("blocks.html")
    panels = partial(_panels, report)
    return Markup(template.render(key=key, blocks=blocks, panels=panels, figure_link=figure_link))


def render_html(report: Report) -> str:
    parts = [
        (key, part, render_blocks(report, key, blocks))
        for key, part in PARTS.items()
        if (blocks := list(part.blocks(report)))
    ]
    template = _environment().get_template("file.html")
    return template.render(report=report, scope=scope(report, lead=True), parts=parts)
