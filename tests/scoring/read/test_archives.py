import random
import stat
import struct
import zipfile

import pytest

from scoring.errors import InputError
from scoring.read.text import archives
from scoring.read.text.archives import unpack
from tests.capped import run_capped


def zipped(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in entries:
            archive.writestr(name, content)
    return path


def unpacked(path):
    folder = path.parent / "out"
    unpack(path, folder, name="upload.zip")
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }


def patch_directory(path, offset, value):
    """Overwrites a field of every entry in the zip's directory."""
    first, *entries = path.read_bytes().split(b"PK\1\2")
    patched = [entry[: offset - 4] + value + entry[offset - 4 + len(value) :] for entry in entries]
    path.write_bytes(b"PK\1\2".join([first, *patched]))


def test_names_as_windows_and_macos_write_them(tmp_path):
    path = zipped(
        tmp_path / "a.zip",
        [("d/", ""), ("d\\a.jpg", "1"), ("./cafe\u0301.jpg", "2"), ("XX.jpg", "3")],
    )
    path.write_bytes(path.read_bytes().replace(b"XX.jpg", "ü.jpg".encode()))
    assert unpacked(path) == {"d/a.jpg": b"1", "café.jpg": b"2", "ü.jpg": b"3"}


@pytest.mark.parametrize(
    "name", ["../x", "a/../../x", "..\\x", "{tmp}/x", "C:/x", "C:x", "\\\\host\\share\\x", ".. /x"]
)
def test_entries_cannot_escape(tmp_path, name):
    path = zipped(tmp_path / "a.zip", [("first", "1"), (name.format(tmp=tmp_path), "2")])
    with pytest.raises(InputError, match=r"^upload\.zip: .*points outside"):
        unpacked(path)
    assert list(tmp_path.iterdir()) == [path]


def test_links_are_refused(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InputError, match="is a link"):
        unpacked(zipped(tmp_path / "a.zip", [(link, str(tmp_path))]))


@pytest.mark.parametrize("names", [("a", "./a"), ("a", "a/b"), ("a/b", "a"), ("a", "a/b/c")])
def test_one_entry_never_overwrites_another(tmp_path, names):
    with pytest.raises(InputError, match="twice"):
        unpacked(zipped(tmp_path / "a.zip", [(name, "x") for name in names]))
    assert not (tmp_path / "out").exists()


def test_passwords_and_unusual_methods_are_named(tmp_path):
    with pytest.raises(InputError, match="Deflate"):
        unpacked(zipped(tmp_path / "a.zip", [("a", "x")], zipfile.ZIP_BZIP2))
    patch_directory(zipped(tmp_path / "a.zip", [("a", "x")]), 8, b"\1\0")
    with pytest.raises(InputError, match="password"):
        unpacked(tmp_path / "a.zip")


def test_an_entry_cannot_be_larger_than_it_declares(tmp_path):
    patch_directory(
        zipped(tmp_path / "a.zip", [("a", bytes(1_000_000))]), 24, struct.pack("<I", 10)
    )
    with pytest.raises(InputError, match="damaged"):
        unpacked(tmp_path / "a.zip")


def test_the_limits_admit_5000_camera_photos(tmp_path, monkeypatch):
    entry = zipfile.ZipInfo("photo.jpg")
    entry.file_size = 25_000_000
    usage = archives.shutil.disk_usage(tmp_path)
    monkeypatch.setattr(archives.shutil, "disk_usage", lambda _: usage._replace(free=10**11))
    with pytest.raises(InputError, match=r"125\.0 GB, and the disk has 100\.0 GB free"):
        archives._check_size([entry] * 5000, 124 * 10**9, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("entries", "cause"), [(1, "more than 100 times its size"), (60, "the limit is 200 GB")]
)
def test_a_bomb_is_refused_quickly(tmp_path, entries, cause):
    path = zipped(tmp_path / "a.zip", [(str(n), bytes(1000)) for n in range(entries)])
    patch_directory(path, 24, struct.pack("<I", 4_000_000_000))
    assert cause in run_capped("scoring.read.text.archives:unpack", path, tmp_path / "out")


@pytest.mark.slow
@pytest.mark.parametrize("entries", [1_000_000, 1_500_000])
def test_too_many_entries_are_refused_quickly_whatever_count_the_zip_gives(tmp_path, entries):
    data = zipped(tmp_path / "a.zip", [("a", "")]).read_bytes()
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    directory = data[start:end] * entries
    tail = data[end : end + 12] + struct.pack("<I", len(directory)) + data[end + 16 :]
    (tmp_path / "a.zip").write_bytes(data[:start] + directory + tail)
    assert "200,000 entries" in run_capped(
        "scoring.read.text.archives:unpack", tmp_path / "a.zip", tmp_path / "out"
    )


@pytest.mark.slow
def test_deep_nesting_is_refused_quickly(tmp_path):
    path = zipped(tmp_path / "a.zip", [("d/" * 20_000 + "a", "")])
    assert "32 folders deep" in run_capped(
        "scoring.read.text.archives:unpack", path, tmp_path / "out"
    )


def test_damaged_zips_unpack_or_are_refused(tmp_path):
    rng, refused = random.Random(0), 0
    whole = zipped(tmp_path / "a.zip", [("d/é.txt", "sea " * 9), ("b.txt", "sun")]).read_bytes()
    for attempt in range(400):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        (tmp_path / "a.zip").write_bytes(data)
        try:
            unpack(tmp_path / "a.zip", tmp_path / str(attempt))
        except InputError:
            refused += 1
    assert 0 < refused < 400
