"""The headline table for a paper. It needs only the booktabs package."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase

from scoring.errors import printable
from scoring.report.formats.layout import is_percent, scope, score
from scoring.report.model import Report
from scoring.stats.statistics import ALPHA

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
    baseline = report.options.baseline
    lettered = bool(report.comparisons) and baseline is None
    few = len(report.systems) <= len(ascii_lowercase)
    symbols = ascii_lowercase if few else [str(n + 1) for n in range(len(report.systems))]
    labels = dict(zip(report.systems, symbols, strict=False))

    def mark(system: str, measure: str) -> str:
        beaten = report.beaten_by(system, measure)
        if baseline is None:
            return ("" if few else ",").join(labels[name] for name in beaten)
        if system == baseline:
            return ""
        if beaten:
            return r"\uparrow"
        return r"\downarrow" if system in report.beaten_by(baseline, measure) else ""

    def cell(system: str, measure: str) -> str:
        text = score(report.systems[system][measure], measure, unit=False)
        text = rf"\textbf{{{text}}}" if system in report.best(measure) else text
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
        extra = [score(report.precision[system][twin], twin, unit=False) for twin in twins]
        lines.append(
            _row([name(system), *(cell(system, measure) for measure in report.measures), *extra])
        )
    if report.shows_bounds:
        title = r"\emph{Lowest and highest possible, over all photos}"
        lines += [r"    \midrule", _row([rf"\multicolumn{{{len(columns) + 1}}}{{l}}{{{title}}}"])]
        for system, bounds in report.bounds.items():
            spans = ["--".join(f"{end:.4f}" for end in bound or ()) for bound in bounds.values()]
            lines.append(_row([name(system), *spans, *[""] * len(twins)]))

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


def _caption(report: Report) -> str:
    text = f"Mean scores ({escape(scope(report))})."
    if report.comparisons:
        baseline = report.options.baseline
        marks = "Superscripts name the systems that a score is significantly above"
        if baseline is not None:
            marks = (
                r"$\uparrow$ and $\downarrow$ mark scores significantly above and below "
                + escape(baseline)
            )
        test = "$t$-test" if report.options.test == "t" else "randomization test"
        text += (
            " The best is in bold. "
            f"{marks} (two-sided paired {test}, Holm's correction per measure, $p < {ALPHA}$)."
        )
    if report.precision:
        text += (
            " P@$k$ divides by $k$, precision@$k$ by the number of distinct tags in the top $k$."
        )
    return text
