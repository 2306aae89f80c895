"""A publication's README.txt."""

import textwrap

from scoring.errors import counted, printable
from scoring.read.publication.model import VERSION, PublishedStudy

_TEXT = """\
{heading}
{cautions}
{scores}
For a fair score, make the study again from this folder, and have just the new tags judged:

    tagpool import_study . --name extended
    tagpool import_runs extended new.csv
{images}    tagpool pool extended
    tagpool invite extended judge-1
    tagpool serve
    tagpool report extended
{images_note}
Files (format {version})
----------------
qrels.txt          photo, 0, tag, and 1 for good or 0
qrels-graded.txt   the same with 2 for very good
{splits}runs/              each system's rankings, cut at the pool depth
pool.csv           every pooled tag, with its resolved grade
judgments.csv      every vote and adjudication, under pseudonyms
credits.csv        each photo's owner, licence and page; the images are not included
methods.txt        how the study was run
study.json         the format's version, the study's settings, and how its systems were made
photos.jsonl       each photo's own and gold tags, context, topic, split and image address
rankings.jsonl     each system's whole rankings, as submitted
pools.jsonl        each photo's pool, number of assessors and place in the queue
{predictions}"""
_SCORES = """\
The published scores
--------------------
To get the scores under "systems" in report.json:

    tagpool score qrels.txt runs/*.run -m MRR -m S@1 -m S@5 -m P@5

Any TREC scorer gives the same numbers. In ids and tags, % and white space are percent-encoded.
For nDCG, give qrels-graded.txt.{estimates}

Scoring a new system
--------------------
Put its ranked tags in new.csv, with the columns photo_id, tag and rank.{rules}

    tagpool score qrels.txt runs/*.run new.csv -m MRR@{depth} -m S@1 -m S@5 -m P@5{normalize}

Only the tags that the published systems proposed were judged. Any other counts as not good, so
this can understate a new system by far: see its judged share and bounds in the output.

"""
_SAMPLED = """\
The published scores
--------------------
The scores in report.html are estimates, which correct for the drawing. pool.csv has each tag's
chance of being drawn. To get them again, import the study as below, and run tagpool report.

Scoring a new system
--------------------
Put its ranked tags in new.csv, with the columns photo_id, tag and rank.{rules}
After pooling it, raise the budget in the study's settings as far as the report then asks.
"""
_PREDICTIONS = "predictions.jsonl  model-labelled scores, which helped to draw and are no grades\n"
_SPLITS = "splits/            qrels for each split alone, to score in place of qrels.txt\n"
_ESTIMATES = """

Those are plain means over the judged photos. report.html leads with estimates for all photos,
which can be far from them. To get the estimates, make the study again, as below."""
_IMAGES = "    tagpool import_photos extended images\n"


def readme(study: PublishedStudy, scope: str, has_splits: bool) -> str:
    cautions = []
    if study.simulated_photos:
        cautions.append("SIMULATED: the photos were drawn by a program.")
    if simulated_grades := study.simulated_grades():
        cautions.append(f"SIMULATED, not given by people: {counted(simulated_grades, 'grade')}.")
    if study.provisional:
        cautions.append("PROVISIONAL: judging was not complete when this was made.")
    if study.sampled:
        cautions.append(
            "SAMPLED: the study had a budget, and judged only the tags that it drew. These are\n"
            "not complete qrels, and scores that other tools compute from them are wrong."
        )
    rules = ""
    if study.settings["own_tags"] == "drop":
        rules = "\nThe study dropped each photo's own tags from its runs. Do the same here."
    normalize = study.settings["normalize"]
    lacking = sum(not photo.record.image_url for photo in study.photos.values())
    images_note = (
        f"The zip has no image address for {counted(lacking, 'photo')}. Get their images from the "
        "authors or the pages in credits.csv, and put them in the folder images, each named after "
        "its photo's id."
    )
    scores = (_SAMPLED if study.sampled else _SCORES).format(
        depth=study.settings["depth"],
        estimates=_ESTIMATES if study.provisional else "",
        rules=rules,
        normalize=f" --normalize {normalize}" if normalize else "",
    )
    has_predictions = any(photo.predictions for photo in study.photos.values())
    return _TEXT.format(
        heading=f"{study.name}: {printable(scope)}",
        cautions="".join(f"{caution}\n" for caution in cautions),
        scores=scores.rstrip(),
        predictions=_PREDICTIONS if has_predictions else "",
        images=_IMAGES if lacking else "",
        images_note=f"\n{textwrap.fill(images_note, 96)}\n" if lacking else "",
        version=VERSION,
        splits=_SPLITS if has_splits else "",
    )
