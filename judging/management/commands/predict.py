from judging.management.base import OperationCommand
from judging.systems.operations import PREDICT


class Command(OperationCommand):
    help = (
        "Score each pooled tag against its photo with a zero-shot model, and store the scores as "
        "predictions. They help to spend a budget."
    )
    operation = PREDICT
