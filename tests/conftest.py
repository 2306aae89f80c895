import atexit
import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

# Tests never touch the user's own data. TAGPOOL_DATABASE_URL is honoured: Django makes a test database beside it.
os.environ["TAGPOOL_DATA_DIR"] = tempfile.mkdtemp(prefix="tagpool-tests-")
atexit.register(shutil.rmtree, os.environ["TAGPOOL_DATA_DIR"], ignore_errors=True)
for name in [name for name in os.environ if name.startswith(("TAGPOOL_PUBLIC", "TAGPOOL_STORAGE", "TAGPOOL_SECRET"))]:
    del os.environ[name]
os.environ["DJANGO_SETTINGS_MODULE"] = "judging.settings"
django.setup()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.cast"]


@pytest.fixture(scope="session")
def reference():
    """The folder of public reference data."""
    folder = Path(os.environ.get("TAGPOOL_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set TAGPOOL_REFERENCE_DATA to its folder")
    return folder.resolve()
