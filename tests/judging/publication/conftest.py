import pytest
from django.db import transaction

from tests.judging.publication.published import complicate, export, files_of, make

_made = {}


@pytest.fixture
def files(db, tmp_path):
    """A publication's files by name, in an empty database. It is made once."""
    if not _made:
        with transaction.atomic():
            complicate(make(photos=8, overlap=2))
            _made.update(files_of(export(tmp_path / "made.zip")))
            transaction.set_rollback(True)
    return dict(_made)
