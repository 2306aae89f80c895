from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.management.baseline_options import add_baseline_arguments, baseline_arguments
from judging.systems.recommending import recommend_runs
from scoring.systems.strategies import DEFAULTS, MEANINGS, described_defaults


class Command(TagpoolCommand):
    help = (
        "Store one run for each baseline strategy, "
        "made from the tags that occur together in a corpus."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add_baseline_arguments(parser, strategies=list(DEFAULTS), prefix="")
        parser.add_argument(
            "--dry-run", action="store_true", help="show what would be stored, and store nothing"
        )
        group = parser.add_argument_group(
            "parameters", "A ks, kd or kr of 0 switches its factor off."
        )
        for key, meaning in MEANINGS.items():
            flag = f"--{key.replace('_', '-')}"
            group.add_argument(
                flag,
                metavar="N",
                type=float,
                help=f"{meaning} (default: {described_defaults(key)})",
            )

    def handle(self, **options: Any) -> None:
        parameters = {key: options[key] for key in MEANINGS if options[key] is not None}
        with self.progress() as progress:
            summary = recommend_runs(
                **baseline_arguments(options),
                parameters=parameters,
                dry_run=options["dry_run"],
                progress=progress,
            )
        self.show(summary, options["format"])
