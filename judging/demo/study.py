"""Builds the demo study through the same services as any other."""

import tempfile
from pathlib import Path

from judging.demo.pictures import draw_scene
from judging.demo.simulation import demo_corpus, demo_judgments, demo_photos, demo_scenes
from judging.jobs.summary import tracked
from judging.models import Judgment, Role, Study
from judging.people.members import invite
from judging.people.options import Invitation
from judging.photos.importing import import_photos
from judging.quality.importing import import_judgments
from judging.runs.importing import NewRun, import_runs
from judging.runs.pool import build_pool
from judging.studies.editing import create_study
from scoring.baselines import recommend
from scoring.core.records import Reading
from scoring.errors import InputError
from scoring.support.progress import Progress, silent

SLUG = "demo"


def prepare_demo(*, progress: Progress = silent) -> Study:
    """The demo study.

    One that is there stays as its users left it; one that was interrupted is finished.
    """
    study = Study.objects.filter(slug=SLUG).first() or create_study(slug=SLUG, simulated=True)
    if not study.simulated:
        raise InputError(
            f'A study of your own is named "{SLUG}", and was left alone. '
            "Set TAGPOOL_DATA_DIR to a new folder, and run the demo there."
        )
    # The grades come last, and all at once.
    if Judgment.objects.filter(photo__study=study, simulated=True).exists():
        return study

    scenes = demo_scenes()
    photos = list(demo_photos(scenes))
    with tempfile.TemporaryDirectory(prefix="tagpool-") as folder:
        for photo in tracked(photos, "Drawing pictures", progress):
            photo.image_path = Path(folder, f"{photo.id}.jpg")
            draw_scene(scenes[photo.id]).save(photo.image_path, quality=98, subsampling=0)
        import_photos(study=study, photos=Reading(photos), progress=progress)

    result = recommend(
        photos, corpus=demo_corpus(), corpus_name="a simulated corpus", depth=study.depth
    )
    runs = [
        NewRun(name, run, provenance=result.provenance[name]) for name, run in result.runs.items()
    ]
    import_runs(study=study, runs=runs, replace=True)
    build_pool(study=study)
    grades = demo_judgments(scenes, dict(study.pools.values_list("photo__key", "tags")))
    import_judgments(study=study, judgments=Reading(list(grades)), source="the simulation")
    return study


def demo_links(study: Study) -> tuple[str, str]:
    """The paths of a new admin link and a new assessor link, for the same two people each time."""
    [(_, admin)] = invite(study=study, invitation=Invitation(names=["admin-1"], role=Role.ADMIN))
    [(_, assessor)] = invite(
        study=study, invitation=Invitation(names=["assessor-1"], role=Role.ASSESSOR)
    )
    return admin, assessor
