from judging.management.corpus import CorpusCommand
from judging.systems.operations import TUNE


class Command(CorpusCommand):
    help = (
        "Find each baseline strategy's best parameters on the train split. "
        "The values to try are lists like 5,10,25, or ranges like 1-8."
    )
    operation = TUNE
    takes_dry_run = False
