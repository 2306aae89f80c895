import gzip
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.jobs.summary import Summary
from judging.management.base import OperationCommand
from judging.photos.operations import SAMPLE
from judging.photos.options import SampleOptions
from judging.photos.sampling import draw, sample_summary
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError
from scoring.read.given.hints import Hints
from scoring.read.photos import read_photos, write_photos
from scoring.support.console import expand_wildcards
from scoring.support.output import write_files

STUDY_ONLY = ("remove_others", "replace", "skip_broken", "replace_images")
OTHER_TABLES = (".tsv", ".xlsx", ".json", ".jsonl")


class Command(OperationCommand):
    help = (
        "Draw photos evenly over tag classes and topics, or at random, and split them into train "
        "and test."
    )
    operation = SAMPLE

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths",
            metavar="PATH",
            nargs="*",
            type=Path,
            help="The larger set, in any form that import_photos reads. "
            "With --study, by default the study's photos.",
        )
        target = parser.add_mutually_exclusive_group()
        target.add_argument(
            "-o", "--output", metavar="FILE", type=Path, help="Write the sample as a CSV table."
        )
        target.add_argument("--study", help="Import the sample into this study.")
        self.add_options(parser)

    def execute(self, *args: Any, **flags: Any) -> Any:
        self.needs_database = bool(flags["study"])
        return super().execute(*args, **flags)

    def files(self, flags: dict[str, Any]) -> list[Path]:
        return expand_wildcards(flags["paths"])

    def handle(self, **flags: Any) -> None:
        if flags["study"]:
            super().handle(**flags)
            return
        options, paths = SampleOptions.of_flags(flags), self.files(flags)
        _check_without_study(flags, paths)
        hints = Hints(options, vocabulary=flags["vocabulary"])
        with self.progress() as progress:
            photos = read_photos(paths, hints=hints, progress=progress)
        photos.warnings += hints.unused()
        summary = _to_file(photos, options, None if flags["dry_run"] else flags["output"])
        self.show(summary, flags["format"])


def _check_without_study(flags: dict[str, Any], paths: list[Path]) -> None:
    output: Path | None = flags["output"]
    if not paths:
        raise InputError(
            "Give the photos to draw from: a PATH, or --study STUDY for that study's own."
        )
    if not output and not flags["dry_run"]:
        raise InputError(
            "Say where the sample goes: -o FILE writes a photos table, "
            "and --study STUDY imports it."
        )
    if given := [name for name in STUDY_ONLY if flags[name]]:
        raise InputError(
            f"--{given[0].replace('_', '-')} is for drawing into a study. "
            "Add --study, or leave it out."
        )
    if output and output.resolve() in [path.resolve() for path in paths]:
        raise InputError(
            "the sample would overwrite the set that it is drawn from. Name another file.",
            file=str(output),
        )
    if output and Path(output.name.lower().removesuffix(".gz")).suffix in OTHER_TABLES:
        raise InputError(
            "the sample is written as CSV. End its name in .csv or .csv.gz.", file=str(output)
        )


def _to_file(photos: Reading[PhotoRecord], options: SampleOptions, output: Path | None) -> Summary:
    drawn = draw(photos, options)
    summary = sample_summary(drawn)
    summary.notes[:0], summary.warnings[:0] = photos.notes, photos.warnings
    if output:
        table = "".join(write_photos(drawn.photos, folder=output.parent)).encode()
        write_files(
            {output: gzip.compress(table, mtime=0) if output.suffix.lower() == ".gz" else table}
        )
    return summary
