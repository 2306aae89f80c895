import gzip
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.jobs.summary import Summary
from judging.management.base import TagpoolCommand
from judging.photos.sampling import sample_photos, sample_summary
from judging.studies.editing import find_study
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError
from scoring.read.photos import read_photos, write_photos
from scoring.support.output import write_files
from scoring.systems.sampling import SIZE, TRAIN, sample

STUDY_FLAGS = {
    "remove_others": "remove the study's photos that are not drawn, except any with grades",
    "replace": "allow photos' present splits to change",
    "skip_broken": "go on without broken or missing images",
    "replace_images": "allow new images for judged photos",
}


class Command(TagpoolCommand):
    help = "Draw photos evenly over tag classes and topics, and split them into train and test."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "paths",
            metavar="PATH",
            nargs="*",
            type=Path,
            help=(
                "the larger set, in any form that import_photos reads (default with --study: "
                "the study's photos)"
            ),
        )
        target = parser.add_mutually_exclusive_group()
        target.add_argument(
            "-o",
            "--output",
            metavar="FILE",
            type=Path,
            help="write the sample as a CSV photos table",
        )
        target.add_argument("--study", help="import the sample into this study")
        parser.add_argument(
            "-n", "--size", metavar="N", type=int, default=SIZE, help=f"photos (default: {SIZE})"
        )
        parser.add_argument(
            "--train", metavar="N", type=int, help=f"training photos (default: {TRAIN} in {SIZE})"
        )
        parser.add_argument(
            "--topic", metavar="NAME", action="append", help="only this topic; may be repeated"
        )
        parser.add_argument(
            "--hold-out",
            metavar="SHARE",
            type=float,
            default=0,
            help="move this share of each photo's tags, such as 0.5, to its gold tags",
        )
        parser.add_argument("--seed", metavar="N", type=int, default=0, help="(default: 0)")
        parser.add_argument(
            "--tag-separator", help="what splits a cell of several tags (default: found by looking)"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="show the counts, and store nothing"
        )
        parser.add_argument("--format", choices=["table", "json"], default="table")
        group = parser.add_argument_group("with --study")
        for name, text in STUDY_FLAGS.items():
            group.add_argument(f"--{name.replace('_', '-')}", action="store_true", help=text)

    def execute(self, *args: Any, **options: Any) -> Any:
        self.needs_database = bool(options["study"])
        return super().execute(*args, **options)

    def handle(self, **options: Any) -> None:
        design = {name: options[name] for name in ("size", "train", "hold_out", "seed")}
        design["topics"] = options["topic"] or []
        study = find_study(options["study"]) if options["study"] else None
        if study is None:
            _check_without_study(options)
        with self.progress() as progress:
            photos = None
            if options["paths"]:
                photos = read_photos(
                    options["paths"], tag_separator=options["tag_separator"], progress=progress
                )
            if study:
                flags = {name: options[name] for name in (*STUDY_FLAGS, "dry_run")}
                summary = sample_photos(
                    study=study, photos=photos, design=design, **flags, progress=progress
                )
            elif photos:
                summary = _to_file(
                    photos, design, None if options["dry_run"] else options["output"]
                )
        self.show(summary, options["format"])


def _check_without_study(options: dict[str, Any]) -> None:
    output: Path | None = options["output"]
    if not options["paths"]:
        raise InputError(
            "Give the photos to draw from: a PATH, or --study STUDY for that study's own."
        )
    if not output and not options["dry_run"]:
        raise InputError(
            "Say where the sample goes: -o FILE writes a photos table, "
            "and --study STUDY imports it."
        )
    if flags := [name for name in STUDY_FLAGS if options[name]]:
        raise InputError(
            f"--{flags[0].replace('_', '-')} is for drawing into a study. "
            "Add --study, or leave it out."
        )
    if output and output.resolve() in [path.resolve() for path in options["paths"]]:
        raise InputError(
            "the sample would overwrite the set that it is drawn from. Name another file.",
            file=str(output),
        )
    if output and Path(output.name.lower().removesuffix(".gz")).suffix in (
        ".tsv",
        ".xlsx",
        ".json",
        ".jsonl",
    ):
        raise InputError(
            "the sample is written as CSV. End its name in .csv or .csv.gz.", file=str(output)
        )


def _to_file(photos: Reading[PhotoRecord], design: dict[str, Any], output: Path | None) -> Summary:
    drawn = sample(photos.records, **design)
    summary = sample_summary(drawn)
    summary.notes[:0], summary.warnings[:0] = photos.notes, photos.warnings
    if output:
        table = "".join(write_photos(drawn.photos, folder=output.parent)).encode()
        write_files(
            {output: gzip.compress(table, mtime=0) if output.suffix.lower() == ".gz" else table}
        )
    return summary
