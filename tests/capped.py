"""Shows that a refusal is cheap, by asking for it in a process with little memory and CPU time."""

import os
import subprocess
import sys

import pytest

_CHILD = """
import pathlib, pkgutil, resource, sys
from scoring.errors import InputError
resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
resource.setrlimit(resource.RLIMIT_DATA, (300_000_000, 300_000_000))
try:
    pkgutil.resolve_name(sys.argv[1])(*map(pathlib.Path, sys.argv[2:]))
except InputError as error:
    print(error)
"""


def run_capped(function, *paths):
    """The message with which `module:function` refuses `paths`, within 300 MB and 5 seconds of CPU
    time.
    """
    if sys.platform != "linux":
        pytest.skip("the cap on memory needs Linux")
    child = subprocess.run(
        [sys.executable, "-c", _CHILD, function, *map(str, paths)],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert child.returncode == 0, child.stderr
    return child.stdout
