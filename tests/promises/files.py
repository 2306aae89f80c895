"""What `scoring` reads from a release's sample files."""

import tempfile
import zipfile
from pathlib import Path

import scoring
from scoring.baselines import sample

PHOTO_FIELDS = ("id", "title", "owner", "tags", "gold_tags", "topic", "image_url", "page_url")


def read_files(archive_path):
    """By file. The folder that holds it says what it is read as."""
    found = {}
    with tempfile.TemporaryDirectory() as name, zipfile.ZipFile(archive_path) as archive:
        archive.extractall(name)
        folder = Path(name)
        for path in folder.glob("runs/*"):
            ids = folder / "ids.txt" if path.stem == "lines" else None
            run = scoring.read_run(path, ids=ids)
            found[f"runs/{path.name}"] = [run.name, sorted(map(list, run.items()))]
        for path in folder.glob("gold/*"):
            gold = scoring.read_gold(path / "tag_list.txt" if path.is_dir() else path)
            found[f"gold/{path.name}"] = [[photo, sorted(gold[photo])] for photo in sorted(gold)]
        for path in folder.glob("photos/*"):
            found[f"photos/{path.name}"] = [
                {field: getattr(photo, field) for field in PHOTO_FIELDS}
                for photo in sample(path, 2).photos
            ]
    return dict(sorted(found.items()))
