"""The made-up photos, runs and simulated grades that go into the stored studies."""

import csv
import io
import json
import random

from PIL import Image

PHOTOS = [f"{number:03}" for number in range(1, 7)]
TAGS = ["sea", "sun", "new york", "café", "#Boat", "boat", "dog", "night", "100%", "海", "=sum"]
GRADES = ["very_good", "good", "not_good", "not_good", "not_good", "dont_know"]


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def shuffled_tags(*seed):
    return random.Random(repr(seed)).sample(TAGS, len(TAGS))


def simulated_grade(*seed):
    return random.Random(repr(seed)).choice(GRADES)


def photo_files(ids=PHOTOS):
    files, rows = {}, []
    for number, photo in enumerate(ids):
        image = io.BytesIO()
        Image.new("RGB", (16, 12), (40 * number, 90, 160)).save(image, "PNG")
        files[f"{photo}.png"] = image.getvalue()
        row = {
            "photo_id": photo,
            "image": f"{photo}.png",
            "title": f"Simulated photo {photo}",
            "description": "One <b>plain</b> colour.",
            "owner": f"owner-{number % 3 + 1}",
            "tags": ", ".join(shuffled_tags(photo)[: 2 + number % 4]),
            "page_url": f"https://example.org/{photo}",
            "licence": "CC0",
            "topic": "coast" if number % 2 else "city",
            "split": "train" if number < 3 else "test",
        }
        rows.append(row)
    return files | {"photos.csv": table(rows)}


def run_files(*systems):
    files = {}
    for system in systems:
        run = {photo: shuffled_tags(photo, system)[:8] for photo in PHOTOS}
        files[f"{system}.json"] = json.dumps(run).encode()
    return files


def grade_files(assessor, *, more_tags=()):
    """Grades for the first three tags of the system alpha."""
    rows = []
    for photo in PHOTOS:
        for tag in [*shuffled_tags(photo, "alpha")[:3], *more_tags]:
            grade = simulated_grade(photo, tag, assessor)
            row = {"photo_id": photo, "tag": tag, "grade": grade, "assessor": assessor}
            rows.append(row | {"simulated": "true"})
    return {"grades.csv": table(rows)}
