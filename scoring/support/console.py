"""What every command needs of its console and its shell, the same on every platform."""

import errno
import glob
import io
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from scoring.errors import InputError


class _ClosedPipeError(BrokenPipeError):
    """The reader of a standard stream, such as `head`, has had enough."""


class _StandardStream:
    """Tells a closed pipe from other errors, which only the write that meets it can do."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> Any:
        return self._watch(self._stream.write, text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        self._watch(self._stream.flush)

    def _watch(self, action: Callable[..., Any], *arguments: str) -> Any:
        try:
            return action(*arguments)
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            # Else Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            raise _ClosedPipeError(error.errno, error.strerror) from None


def _prepared(stream: TextIO) -> Any:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    # Redirected on Windows, it would be in a code page that lacks most tags, and with line ends
    # that differ from a download's. File names may hold any bytes.
    stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    return _StandardStream(stream)


def run_command(command: Callable[[], object]) -> int:
    """Run `command` with UTF-8 output, and give the exit status.

    Bad input prints its message. A closed pipe and Ctrl+C print nothing.
    """
    try:
        with redirect_stdout(_prepared(sys.stdout)), redirect_stderr(_prepared(sys.stderr)):
            try:
                command()
            except InputError as error:
                print(error, file=sys.stderr)
                return 1
            finally:
                print(end="", flush=True)
    except _ClosedPipeError:
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def matching_names(pattern: str) -> list[str]:
    """The paths that `*` and `?` stand for, sorted. Any other name comes back as it was typed."""
    if not {"*", "?"} & set(pattern) or os.path.lexists(pattern):
        return [pattern]
    # Windows has no [a-z] patterns, and brackets are common in the names of its folders.
    names = glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207 - Path.glob refuses a full path
    if not names:
        raise InputError("no file matches this pattern. Check it and the folder.", file=pattern)
    return sorted(names)


def expand_wildcards(paths: Iterable[str | Path]) -> list[Path]:
    """Expand the likes of `runs/*.run`, which the shells of Windows leave to the program."""
    return [Path(name) for path in paths for name in matching_names(str(path))]
