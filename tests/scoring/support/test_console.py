import errno
import io
import sys
from pathlib import Path

import pytest

from scoring.errors import InputError
from scoring.support.console import expand_wildcards, run_command


class WindowsPipe(io.FileIO):
    """Closed at the other end, until its descriptor is pointed elsewhere."""

    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")


def raising(error):
    def command():
        print("so far")
        raise error

    return command


@pytest.mark.parametrize("name", ["stdout", "stderr"])
@pytest.mark.parametrize("size", [1, 100_000])
def test_a_closed_pipe_on_windows_ends_quietly(name, size, tmp_path, capsys):
    with WindowsPipe(tmp_path / "pipe", "w") as pipe, pytest.MonkeyPatch.context() as patch:
        stream = io.TextIOWrapper(pipe, line_buffering=name == "stderr")
        patch.setattr(sys, name, stream)
        assert run_command(lambda: print("x" * size, file=getattr(sys, name))) == 1
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("code", [errno.EINVAL, errno.EPIPE])
def test_the_same_error_from_elsewhere_is_not_swallowed(code):
    with pytest.raises(OSError, match="not the console"):
        run_command(raising(OSError(code, "not the console")))


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("is bad.", file="a", line=2), 1, "a, line 2: is bad.\n"),
        (KeyboardInterrupt, 130, ""),
    ],
)
def test_bad_input_and_ctrl_c(error, status, message, capsys):
    assert run_command(raising(error)) == status
    assert capsys.readouterr() == ("so far\n", message)


def test_output_is_utf8_with_plain_line_ends(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", stream)
    assert run_command(lambda: print("Łucja \udcff")) == 0
    assert stream.buffer.getvalue() == "Łucja \\udcff\n".encode()


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("runs/b.run", "runs/a.run", "runs/.a.run", "runs/c.csv", "old [1]/d.run"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()


@pytest.mark.parametrize(
    ("given", "found"),
    [
        (["runs/c.csv", "runs/*.run"], ["runs/c.csv", "runs/a.run", "runs/b.run"]),
        ([Path("r*/?.csv")], ["runs/c.csv"]),
        (["old [1]/*.run"], ["old [1]/d.run"]),
        (["absent[1].run"], ["absent[1].run"]),
    ],
)
def test_wildcards(runs, given, found):
    assert expand_wildcards(given) == list(map(Path, found))


def test_wildcards_in_a_full_path(runs, tmp_path):
    assert expand_wildcards([tmp_path / "runs" / "*.csv"]) == [tmp_path / "runs" / "c.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="no name holds a * there")
def test_a_file_of_that_very_name_wins(runs):
    Path("runs/*.run").touch()
    assert expand_wildcards(["runs/*.run"]) == [Path("runs/*.run")]


def test_a_pattern_that_matches_nothing(runs):
    with pytest.raises(InputError, match=r"^runs/\*\.json: no file matches"):
        expand_wildcards(["runs/*.run", "runs/*.json"])
