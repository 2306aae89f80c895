"""The headline table for a paper. It needs only the booktabs package."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from string import ascii_lowercase

from scoring.errors import counted, printable
from scoring.report.formats.differences import name_of_test
from scoring.report.formats.layout import is_percent, scope, score, score_cells, share
from scoring.report.model import Report
from scoring.report.scores import Ranges
from scoring.report.study_methods import topic_names
from scoring.report.verdict import all_photos
from scoring.stats.statistics import ALPHA, Interval

_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    # At the start of a row, these would be read as an argument of the line break before it.
    "[": "{[}",
    "*": "{*}",
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


def _pdflatex_knows(character: str) -> bool:
    base, *marks = list(unicodedata.normalize("NFD", character))
    accented = character < "\u0180" and base.isascii() and all(mark in _ACCENTS for mark in marks)
    return accented or character in "ßæÆœŒøØłŁı–—‘’“”…"


def escape(text: str) -> str:
    """`text` as LaTeX.

    Scripts that would stop pdfLaTeX show there as code points, and as they are in XeLaTeX.
    """
    parts = []
    for known, characters in groupby(printable(text), _pdflatex_knows):
        run = "".join(characters)
        if known:
            parts.append(re.sub(r"([-,])(?=\1)", r"\1{}", "".join(_ESCAPES.get(c, c) for c in run)))
        else:
            points = " ".join(f"U+{ord(c):04X}" for c in run)
            parts.append(rf"{{\ifdefined\Umathchar{{}}{run}\else[{points}]\fi}}")
    return "".join(parts)


def _row(cells: Sequence[str]) -> str:
    return "    " + " & ".join(cells) + r" \\"


def render_latex(report: Report) -> str:
    baseline, lead = report.options.baseline, report.lead
    lettered = bool(lead.comparisons) and baseline is None
    few = len(report.systems) <= len(ascii_lowercase)
    symbols = ascii_lowercase if few else [str(n + 1) for n in range(len(report.systems))]
    labels = dict(zip(report.systems, symbols, strict=False))

    def mark(system: str, measure: str) -> str:
        beaten = lead.beaten_by(system, measure)
        if baseline is None:
            return ("" if few else ",").join(labels[name] for name in beaten)
        if system == baseline:
            return ""
        if beaten:
            return r"\uparrow"
        return r"\downarrow" if system in lead.beaten_by(baseline, measure) else ""

    def cell(system: str, measure: str) -> str:
        text = score(lead.systems[system][measure], measure, unit=False)
        text = rf"\textbf{{{text}}}" if system in lead.best(measure) else text
        return text + (rf"$^{{\mathrm{{{marks}}}}}$" if (marks := mark(system, measure)) else "")

    def name(system: str) -> str:
        return (f"({labels[system]}) " if lettered else "") + escape(system)

    twins = [
        twin for twin in next(iter(report.precision.values()), ()) if twin not in report.measures
    ]
    columns = [*report.measures, *twins]
    header = [rf"{column} (\%)" if is_percent(column) else column for column in columns]
    lines = [_row(["System", *header]), r"    \midrule"]
    for system in report.systems:
        # There are no estimates of the twins.
        extra = [] if report.estimated else _twins(report, system, twins)
        cells = [cell(system, measure) for measure in report.measures]
        lines.append(_row([name(system), *cells, *extra]))
    for title, rows in _further_blocks(report, twins):
        heading = rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{\emph{{{escape(title)}}}}}"
        lines += [r"    \midrule", _row([heading])]
        lines += [_row([name(system), *cells]) for system, cells in rows.items()]

    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table}",
            r"  \centering",
            rf"  \caption{{{_caption(report)}}}",
            r"  \smallskip",
            rf"  \begin{{tabular}}{{{'l' * (len(columns) + 1)}}}",
            r"    \toprule",
            *lines,
            r"    \bottomrule",
            r"  \end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _twins(report: Report, system: str, twins: Sequence[str]) -> list[str]:
    return [score(report.precision[system][twin], twin, unit=False) for twin in twins]


def _further_blocks(
    report: Report, twins: Sequence[str]
) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """What goes under the scores while tags are unjudged: a title, and each system's cells."""

    def spans(ranges: Ranges) -> dict[str, list[str]]:
        return {system: list(map(_span, row.values(), row)) for system, row in ranges.items()}

    if report.estimated:
        yield "95% intervals", spans(report.lead.intervals)
    if report.estimated and twins:
        means = {
            system: [*score_cells(row), *_twins(report, system, twins)]
            for system, row in report.systems.items()
        }
        yield f"Plain means over {counted(report.photos, 'photo')}", means
    if report.shows_bounds:
        yield f"Lowest and highest possible, on {all_photos(report)}", spans(report.bounds)
    if report.shows_bounds and report.judged:
        shares = {
            system: [escape(share(value)) for value in row.values()]
            for system, row in report.judged.items()
        }
        yield "Share of the tags that is judged", shares


def _span(ends: Interval | None, measure: str) -> str:
    return "--".join(score(end, measure, unit=False) for end in ends or [None])


def _caption(report: Report) -> str:
    kind = "Estimated" if report.estimated else "Mean"
    text = f"{kind} scores ({escape(scope(report, lead=True))})."
    if report.lead.comparisons:
        baseline = report.options.baseline
        marks = "Superscripts name the systems that a score is significantly above"
        if baseline is not None:
            marks = (
                r"$\uparrow$ and $\downarrow$ mark scores significantly above and below "
                + escape(baseline)
            )
        test = name_of_test(report).replace("t-test", "$t$-test")
        if any(map(report.lead.best, report.measures)):
            text += " The best is in bold."
        text += f" {marks} (two-sided paired {test}, Holm's correction per measure, $p < {ALPHA}$)."
    if report.estimates and report.estimated and report.estimates.unsampled:
        text += f" Nothing is judged in {escape(topic_names(report.estimates.unsampled))}."
    if report.estimates and report.estimates.first_votes_only:
        text += " They rest on first votes alone."
    if report.overweighted_photos and not report.estimated:
        text += " The means are too low: they include all the photos without a proposed tag."
    if any(pair.order_open for pair in report.lead.comparisons):
        text += " Nothing is marked where unjudged tags could reverse the order."
    if report.precision:
        text += (
            " P@$k$ divides by $k$, precision@$k$ by the number of distinct tags in the top $k$."
        )
    return text
