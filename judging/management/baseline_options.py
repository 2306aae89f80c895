"""The options that `recommend` and `tune` share."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.studies.editing import find_study
from judging.systems.recommending import CorpusFile
from scoring.systems.strategies import FLICKR_STRATEGIES


def add_baseline_arguments(parser: CommandParser, *, strategies: list[str], prefix: str) -> None:
    parser.add_argument("study", metavar="STUDY")
    parser.add_argument(
        "--corpus",
        metavar="FILE",
        type=Path,
        help=(
            "tagged photos to count, in any form that import_photos reads (default: "
            "the study's other photos)"
        ),
    )
    parser.add_argument(
        "--strategy",
        metavar="NAME",
        action="append",
        choices=strategies,
        help=(
            f"one of {', '.join(strategies)}; may be repeated (default: "
            f"{', '.join(FLICKR_STRATEGIES)})"
        ),
    )
    parser.add_argument(
        "--once-per-owner", action="store_true", help="count each tag and tag pair once per owner"
    )
    parser.add_argument(
        "--tag-separator", help="what splits the corpus's cells of tags (default: found by looking)"
    )
    parser.add_argument(
        "--prefix",
        default=prefix,
        help=f"what the stored systems' names start with (default: {prefix or 'nothing'})",
    )
    parser.add_argument(
        "--replace", action="store_true", help="replace other runs of the same names"
    )
    parser.add_argument("--format", choices=["table", "json"], default="table")


def baseline_arguments(options: dict[str, Any]) -> dict[str, Any]:
    path: Path | None = options["corpus"]
    return {
        "study": find_study(options["study"]),
        "strategies": options["strategy"] or FLICKR_STRATEGIES,
        "corpus": CorpusFile(path, path.absolute().name, options["tag_separator"])
        if path
        else None,
        **{name: options[name] for name in ("once_per_owner", "prefix", "replace")},
    }
