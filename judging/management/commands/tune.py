from typing import Any

from django.core.management.base import CommandParser

from judging.management.base import TagpoolCommand
from judging.management.baseline_options import add_baseline_arguments, baseline_arguments
from judging.systems.recommending import TUNED_PREFIX, tune_runs
from scoring.systems.strategies import FLICKR_STRATEGIES, MEANINGS, parse_values
from scoring.systems.tuning import GRID, OBJECTIVE


class Command(TagpoolCommand):
    help = "Find each baseline strategy's best parameters on the train split."

    def add_arguments(self, parser: CommandParser) -> None:
        add_baseline_arguments(parser, strategies=list(FLICKR_STRATEGIES), prefix=TUNED_PREFIX)
        parser.add_argument(
            "--measure",
            action="append",
            help="what to maximise; the mean, if repeated (default: MRR and P@5)",
        )
        parser.add_argument(
            "--store", action="store_true", help="store the best settings' runs, for all photos"
        )
        parser.add_argument(
            "--all-settings", action="store_true", help="list every setting that was tried"
        )
        group = parser.add_argument_group(
            "without judgments", "Some own tags are hidden, and have to be found again."
        )
        group.add_argument(
            "--ignore-judgments", action="store_true", help="do so even if there are judgments"
        )
        group.add_argument(
            "--hide", metavar="SHARE", type=float, default=0.5, help="how many (default: 0.5)"
        )
        group.add_argument(
            "--seed", metavar="N", type=int, default=0, help="which ones (default: 0)"
        )
        group = parser.add_argument_group(
            "values to try", "Lists like 5,10,25, or ranges like 1-8."
        )
        for key, meaning in MEANINGS.items():
            default = ",".join(map(str, GRID[key]))
            group.add_argument(
                f"--{key.replace('_', '-')}", metavar="LIST", help=f"{meaning} (default: {default})"
            )

    def handle(self, **options: Any) -> None:
        with self.progress() as progress:
            summary = tune_runs(
                **baseline_arguments(options),
                **{
                    name: options[name]
                    for name in ("store", "all_settings", "ignore_judgments", "hide", "seed")
                },
                grid={
                    key: parse_values(key, options[key])
                    for key in MEANINGS
                    if options[key] is not None
                },
                measures=options["measure"] or OBJECTIVE,
                progress=progress,
            )
        self.show(summary, options["format"])
