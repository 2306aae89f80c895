"""The `tagpool` command."""

import sys


def main() -> int:
    from scoring.cli import main as score

    return score(sys.argv[2:])
