"""`tagpool score`: scores from files, with no study, no database and no Django."""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.core.tags import NORMALIZATIONS
from scoring.errors import InputError, printable, some
from scoring.support.console import matching_names, run_command

if TYPE_CHECKING:
    from scoring.core.hits import Hits
    from scoring.core.measures import Measure


def build_parser() -> ArgumentParser:
    from scoring.core.measures import FLICKR, HARRISON, measure_forms
    from scoring.read.given.options import ReadOptions
    from scoring.report.formats import FORMATS
    from scoring.report.options import ComparisonOptions
    from scoring.support.options import add_flags

    parser = ArgumentParser(
        prog="tagpool score",
        description=(
            "Score runs against gold tags by exact match. Files may be TREC, CSV, TSV, XLSX, JSON, "
            "NumPy, Parquet or plain lines, also compressed, or a folder or zip of them."
        ),
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("gold", metavar="GOLD", help="qrels, judgments, or each photo's gold tags")
    add("runs", metavar="RUN", nargs="+", help="a system's ranked tags for each photo")
    add(
        "-m",
        "--measure",
        action="append",
        help=f"{measure_forms()}; may be repeated (default: {' '.join(FLICKR + HARRISON)})",
    )
    add("--split", metavar="NAME", help="only the photos of one split, where the gold has splits")
    add(
        "--photos",
        metavar="FILE",
        help="score only the photos with these ids, which also name the rows of a run without ids",
    )
    add(
        "--ids",
        metavar="FILE",
        help="photo ids for files of one line per photo (default: data_list.txt beside GOLD)",
    )
    add("--vocabulary", metavar="FILE", help="the tags of a matrix's columns, or of class numbers")
    add(
        "--min-grade",
        type=float,
        default=1,
        metavar="N",
        help="the lowest label that counts as good (default: 1)",
    )
    add(
        "--normalize",
        choices=NORMALIZATIONS,
        help="hashtag: drop # and case; flickr: keep letters and digits",
    )
    add_flags(parser, ReadOptions)
    add(
        "--per-photo", action="store_true", help="give each photo's scores, as a table, JSON or CSV"
    )
    add("--format", choices=FORMATS, default="table", help="(default: table)")
    add(
        "--full",
        action="store_true",
        help="with the table, also give every comparison and the methods paragraph",
    )
    add(
        "--table",
        choices=("scores", "comparisons"),
        default="scores",
        help="which table CSV holds (default: scores)",
    )
    add(
        "--figures",
        metavar="FOLDER",
        type=Path,
        help="also write the figures there, as SVG and PDF",
    )
    add_flags(parser, ComparisonOptions)
    return parser


def main(argv: list[str]) -> int:
    """Run with the arguments after `score`, and give the exit status."""
    own_process = "numpy" not in sys.modules
    if own_process and not any("randomization" in argument for argument in argv):
        # Starting OpenBLAS's threads is a good part of importing numpy, and only that test
        # multiplies matrices.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collecting = gc.isenabled()
    # Imports and parsers make many objects and no garbage, so looking for it only takes time.
    gc.disable()
    try:
        return run_command(lambda: sys.stdout.writelines(_score(_parse(argv))))
    finally:
        if own_process:
            gc.freeze()
        if collecting:
            gc.enable()


def _parse(argv: list[str]) -> Namespace:
    parser = build_parser()
    options = parser.parse_intermixed_args(argv)
    if options.per_photo and options.format in ("latex", "html"):
        parser.error("--per-photo gives a table, json or csv")
    golds = matching_names(options.gold)
    if len(golds) > 1:
        raise InputError(
            f"this matches several files ({some(golds)}). Name one as GOLD.", file=options.gold
        )
    options.gold = golds[0]
    options.runs = [name for pattern in options.runs for name in matching_names(pattern)]
    return options


def _score(options: Namespace) -> Iterable[str]:
    from scoring.core.measures import FLICKR, HARRISON, parse_measures
    from scoring.report.compare import compare_runs
    from scoring.report.formats import render
    from scoring.report.methods import exact_match_method
    from scoring.report.options import ComparisonOptions
    from scoring.report.unlabelled import add_unlabelled

    measures = parse_measures(options.measure or FLICKR + HARRISON)
    comparison = ComparisonOptions.of_flags(vars(options))
    photos, hits, notes, warnings = _match_files(options, measures)
    curve_depth = 10 if options.format == "html" or options.figures else 0
    report = compare_runs(
        hits, measures, options=comparison, warnings=warnings, curve_depth=curve_depth
    )
    report.split = options.split or None
    add_unlabelled(report, hits, measures)
    report.methods = exact_match_method(report)
    for kind, sentences in (("Note", notes), ("Warning", report.warnings)):
        for sentence in sentences:
            print(f"{kind}: {printable(sentence)}", file=sys.stderr)
    if options.figures:
        from scoring.report.formats.images import figure_files
        from scoring.support.output import write_files

        write_files(figure_files(report, options.figures))
    if options.per_photo:
        from scoring.report.formats.perphoto import render_per_photo

        return render_per_photo(report, photos, hits, measures, options.format)
    return [render(report, options.format, table=options.table, full=options.full)]


def _match_files(
    options: Namespace, measures: "list[Measure]"
) -> "tuple[list[str], dict[str, Hits], list[str], list[str]]":
    """The gold's photos, each system's hits, and the notes and warnings.

    Only one file of runs is held at a time.
    """
    from scoring.core import matrix, pairing
    from scoring.core.matching import match_run
    from scoring.read.checks import check_pair
    from scoring.read.given.hints import Hints
    from scoring.read.given.options import ReadOptions
    from scoring.read.gold import listed_part, load_gold
    from scoring.read.runs import read_runs

    lists = {name: getattr(options, name) for name in ("ids", "photos", "vocabulary")}
    hints = Hints(ReadOptions.of_flags(vars(options)), **lists, names_needed=False)
    hints.by_position = all(path.endswith(".npy") for path in (options.gold, *options.runs))
    whole = load_gold(options.gold, hints, options.min_grade)
    gold = listed_part(whole, hints.photos)
    if options.split:
        gold = gold.of_split(options.split)
    left_out = set() if gold is whole else set(whole).difference(gold)
    notes, warnings = list(gold.notes), list(gold.file_warnings)
    hits: dict[str, Hits] = {}
    for path in options.runs:
        for run in read_runs(path, hints=hints, depth=matrix.depth_for(measures)):
            if run.name in hits:
                taken, run.name = run.name, f"{run.name} ({run.file})"
                if run.name in hits:
                    raise InputError("it is given more than twice. Give each run once.", file=path)
                warnings.append(
                    f"Two runs are named {taken}. The later one is shown as {run.name}."
                )
            run = pairing.with_gold_ids(run, whole)
            warnings += check_pair(gold, run, hints)
            if hints.understood(run.file).layout == "matrix":
                matrix.cut_to_need(run, gold, measures, options.normalize)
            part = pairing.without_photos(run, left_out) if left_out else run
            hits[run.name], found = match_run(gold, part, measures, options.normalize)
            notes += run.notes
            warnings += run.file_warnings + found
            warnings += pairing.overlap_warning(gold, run, options.normalize)
    return gold.photo_ids, hits, notes, warnings + hints.unused()
