"""Running `tagpool` commands inside this process, which saves starting Django for each."""

import io
import runpy
import sys
from contextlib import redirect_stdout
from unittest import mock

from tests.servers import MANAGE


def tagpool(*arguments):
    """What the command prints. It must succeed."""
    printed = io.StringIO()
    with mock.patch.object(sys, "argv", [str(MANAGE), *arguments]), redirect_stdout(printed):
        try:
            runpy.run_path(str(MANAGE), run_name="__main__")
        except SystemExit as end:
            assert not end.code, f"tagpool {' '.join(arguments)} ended with {end.code}"
    return printed.getvalue()
