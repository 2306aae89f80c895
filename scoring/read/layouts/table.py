"""Every layout. The manual's list and the error messages come from here."""

from collections.abc import Callable
from typing import NamedTuple

from scoring.read.entries.listing import Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts import keyed, lines, long, matrix, sidecars, tools, trec, votes, wide


class Layout(NamedTuple):
    summary: str
    fits: Callable[[Document], Fit]
    read: Callable[[Document], list[Listing]]
    #: A file in which the photo p1 has the tags sea and sun.
    example: str


#: By name. The search ends at the first layout that is sure.
LAYOUTS = {
    "trec": Layout(
        "A TREC run: photo, Q0, tag, rank, score and system",
        trec.fits_run,
        trec.read_run,
        "p1 Q0 sea 1 0.9 mine\np1 Q0 sun 2 0.4 mine",
    ),
    "qrels": Layout(
        "TREC qrels: photo, 0, tag and label",
        trec.fits_qrels,
        trec.read_qrels,
        "p1 0 sea 2\np1 0 sun 1\np1 0 sky 0",
    ),
    "sidecars": Layout(
        "A folder or zip with a file of tags for each image, such as p1.txt",
        sidecars.fits,
        sidecars.read,
        "sea, sun",
    ),
    "coco": Layout(
        "COCO annotations or results",
        tools.fits_coco,
        tools.read_coco,
        '{"images": [{"id": 7, "file_name": "p1"}],\n'
        ' "categories": [{"id": 1, "name": "sea"}, {"id": 2, "name": "sun"}],\n'
        ' "annotations": [{"image_id": 7, "category_id": 1}, {"image_id": 7, "category_id": 2}]}',
    ),
    "responses": Layout(
        "Responses of Google Vision, Rekognition, Azure, Clarifai or Imagga",
        keyed.fits_responses,
        keyed.read_responses,
        '{"p1": {"labelAnnotations": [{"description": "sea", "score": 0.9},\n'
        '                             {"description": "sun", "score": 0.4}]}}',
    ),
    "label-studio": Layout(
        "An export of Label Studio, as JSON or CSV",
        tools.fits_label_studio,
        tools.read_label_studio,
        '[{"data": {"image": "p1"},\n'
        '  "annotations": [{"result": [{"value": {"choices": ["sea", "sun"]}}]}]}]',
    ),
    "matrix": Layout(
        "Scores or 0/1 flags, with a row for each photo and a column for each tag",
        matrix.fits,
        matrix.read,
        "photo_id,sun,sea\np1,0.4,0.9",
    ),
    "judgments": Layout(
        "A table of people's grades, with a row for each vote",
        votes.fits,
        votes.read,
        "photo_id,tag,grade,assessor\np1,sea,very good,assessor-1\np1,sun,good,assessor-1",
    ),
    "long": Layout(
        "A table with one tag a row, and perhaps its rank, score or label",
        long.fits,
        long.read,
        "photo_id,tag,score\np1,sun,0.4\np1,sea,0.9",
    ),
    "wide": Layout(
        "A table with all of a photo's tags in one cell",
        wide.fits,
        wide.read,
        'photo_id,tags\np1,"sea, sun"',
    ),
    "columns": Layout(
        "A table with a numbered column for each rank",
        wide.fits_numbered,
        wide.read_numbered,
        "photo_id,tag1,tag2\np1,sea,sun",
    ),
    "keyed": Layout(
        "JSON with each photo's tags under its id",
        keyed.fits,
        keyed.read,
        '{"p1": {"sea": 0.9, "sun": 0.4}}',
    ),
    "lines": Layout(
        "A line or a JSON list of tags for each photo, in the order of --photos",
        lines.fits,
        lines.read,
        "sea sun",
    ),
    "triples": Layout(
        "No header, and on each line a photo, a tag and perhaps a label, rank or score",
        lines.fits_triples,
        lines.read_triples,
        "p1 sea 0.9\np1 sun 0.4",
    ),
    "id-tags": Layout(
        "No header, and on each line a photo's id and then its tags",
        lines.fits_id_tags,
        lines.read_id_tags,
        "p1,sea,sun",
    ),
}
