"""All of this checkout's public names. They are read in a process of their own."""

import json
import subprocess
import sys

from tests.promises.command_names import command_names, variable_names
from tests.promises.output_names import output_names
from tests.promises.python_names import python_names
from tests.promises.route_names import api_names, page_names
from tests.servers import MANAGE

#: By the name of the record's file. The variables come first, before anything sets Django up.
READERS = {
    "variables": variable_names,
    "commands": command_names,
    "pages": page_names,
    "api": api_names,
    "python": python_names,
    "outputs": output_names,
}


def read_names(server):
    """`server` holds the stored studies, and need not be started."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.promises.names"],
        cwd=MANAGE.parent,
        env=server.env,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


if __name__ == "__main__":
    print(json.dumps({kind: read() for kind, read in READERS.items()}, default=sorted))
