from judging.management.base import OperationCommand
from judging.runs.operations import POOL


class Command(OperationCommand):
    help = (
        "Pool each system's top tags for judging. "
        "Tags that are already judged are not asked for again."
    )
    operation = POOL
