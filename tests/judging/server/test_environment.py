import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from judging.server import environment
from scoring.errors import InputError

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("given", "origin", "prefix"),
    [
        ("", "", ""),
        ("https://lab.example.org", "https://lab.example.org", ""),
        (" HTTPS://Lab.Example.org:443/Tag-pool/ ", "https://lab.example.org", "/Tag-pool"),
        ("http://lab.example.org:443/~lab/v1.2", "http://lab.example.org:443", "/~lab/v1.2"),
        ("http://[::1]:8000/", "http://[::1]:8000", ""),
        ("https://bücher.example", "https://xn--bcher-kva.example", ""),
    ],
)
def test_the_public_url_is_spelt_as_a_browser_sends_it(monkeypatch, given, origin, prefix):
    monkeypatch.setenv("TAGPOOL_PUBLIC_URL", given)
    url = environment.public_url()
    assert (url.origin, url.prefix) == (origin, prefix)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PUBLIC_URL", "lab.example.org"),
        ("PUBLIC_URL", "lab.example.org:8000/x"),
        ("PUBLIC_URL", "ftp://lab.example.org"),
        ("PUBLIC_URL", "https://"),
        ("PUBLIC_URL", "https://lab.example.org:port"),
        ("PUBLIC_URL", "https://lab.example.org/a b"),
        ("PUBLIC_URL", "https://lab.example.org/a/../b"),
        ("PUBLIC_URL", "https://lab.example.org//a"),
        ("PUBLIC_URL", "https://lab.example.org/?a=1"),
        ("PUBLIC_URL", "https://me:hunter2@lab.example.org"),
        ("PUBLIC_URL", "http://0.0.0.0:8000"),
        ("PUBLIC_URL", "https://*.example.org"),
        ("DATABASE_URL", "mysql://me:hunter2@db.example.org/x"),
        ("DATABASE_URL", "postgres://me:hunter2@db.example.org"),
        ("DATABASE_URL", "postgres://me:hunter2#@db.example.org/x"),
        ("DATABASE_URL", "sqlite:///:memory:"),
        ("DATABASE_URL", f"sqlite:///{ROOT}/no-such-folder/tagpool.sqlite3"),
        ("STORAGE_URL", "s3://bucket"),
        ("STORAGE_URL", "https://s3.example.org/bucket"),
        ("STORAGE_URL", "https://me:hunter2@s3.example.org"),
        ("STORAGE_URL", "https://me:hunter2/x@s3.example.org/bucket"),
        ("STORAGE_URL", "https://me:hunter2@s3.example.org/bucket?regoin=x"),
        ("SECRET_KEY", "hunter2"),
        ("DATA_DIR", __file__),
    ],
)
def test_a_bad_setting_is_named_without_its_password(monkeypatch, tmp_path, name, value):
    read = {
        "PUBLIC_URL": environment.public_url,
        "DATABASE_URL": lambda: environment.database(tmp_path),
        "STORAGE_URL": environment.file_storage,
        "SECRET_KEY": lambda: environment.secret_key(tmp_path),
        "DATA_DIR": environment.data_dir,
    }
    monkeypatch.setenv(f"TAGPOOL_{name}", value)
    with pytest.raises(InputError, match=f"TAGPOOL_{name}") as refusal:
        read[name]()
    assert "hunter2" not in str(refusal.value)


def test_those_who_start_together_get_one_private_secret(tmp_path):
    for attempt in range(10):
        folder = tmp_path / str(attempt)
        folder.mkdir()
        with ThreadPoolExecutor(8) as pool:
            keys = set(pool.map(environment.secret_key, [folder] * 8))
        assert keys == {(folder / "secret").read_text()}
        assert {path.name for path in folder.iterdir()} - {"secret.lock"} == {"secret"}
        assert os.name == "nt" or (folder / "secret").stat().st_mode & 0o777 == 0o600


def test_a_damaged_secret_is_not_used(tmp_path):
    (tmp_path / "secret").write_text("")
    with pytest.raises(InputError, match="Delete it"):
        environment.secret_key(tmp_path)


def test_every_setting_is_in_the_manual():
    read = set(re.findall(r'_variable\("(\w+)"\)', Path(environment.__file__).read_text("utf-8")))
    assert read == set(
        re.findall(r"^\| `(TAGPOOL_\w+)`", (ROOT / "docs/deployment.md").read_text("utf-8"), re.M)
    )
