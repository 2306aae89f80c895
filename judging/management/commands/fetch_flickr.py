import os
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.jobs.summary import Summary
from judging.management.base import TagpoolCommand
from scoring.errors import InputError, counted
from scoring.fetch.flickr import API_URL, PAGE_SIZE, fetch_flickr, licence_ids
from scoring.read.photos import write_photos
from scoring.support.output import write_files

KEY_VARIABLE = "FLICKR_API_KEY"


class Command(TagpoolCommand):
    help = (
        "Search Flickr for each topic and write a photos table. "
        f"The API key is taken from {KEY_VARIABLE}."
    )
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("topics", metavar="TOPIC", nargs="+")
        parser.add_argument(
            "-o", "--output", type=Path, required=True, metavar="FILE", help="the CSV file to write"
        )
        parser.add_argument(
            "--per-topic", type=int, default=PAGE_SIZE, metavar="N", help="default: %(default)s"
        )
        parser.add_argument(
            "--licence",
            "--license",
            metavar="A,B",
            help=(
                "Flickr's ids, names such as cc-by or cc0, or all (default: "
                "all but All Rights Reserved)"
            ),
        )
        parser.add_argument(
            "--text", action="store_true", help="search titles and descriptions as well as tags"
        )
        parser.add_argument(
            "--api-url", default=API_URL, metavar="URL", help="default: %(default)s"
        )

    def handle(self, **options: Any) -> None:
        output: Path = options["output"]
        if not (key := os.environ.get(KEY_VARIABLE, "").strip()):
            raise InputError(
                f"Set {KEY_VARIABLE} to your Flickr API key. "
                "Saved responses can be imported without one."
            )
        if options["per_topic"] < 1:
            raise InputError("--per-topic must be 1 or more.")
        if output.is_dir() or not os.access(output.parent, os.W_OK):
            raise InputError(
                "this cannot be written. Name a file in a folder that exists.", file=str(output)
            )
        with self.progress() as progress:
            found = fetch_flickr(
                options["topics"],
                key=key,
                per_topic=options["per_topic"],
                licences=licence_ids(options["licence"]),
                in_text=options["text"],
                api_url=options["api_url"],
                progress=progress,
            )
        headline = "Nothing was written."
        if found.records:
            # An interrupted search must not replace the table of a complete one.
            if found.failure:
                output = output.with_stem(f"{output.stem}.partial")
            write_files({output: "".join(write_photos(found.records)).encode()})
            headline = f"{counted(len(found.records), 'photo')} written to {output}."
        self.show(Summary(headline, found.notes, found.warnings))
        if found.failure or not found.records:
            raise InputError(
                found.failure
                or "Flickr found no photos. Try other topics, more licences or --text."
            )
