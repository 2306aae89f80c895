"""The steps of a study, and which one is next."""

from dataclasses import dataclass
from enum import StrEnum

from judging.models import Role, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.people.topics import available_assessors, topic_gaps
from judging.queue.places import is_recruiting
from judging.queue.progress import StudyProgress, waiting_progress
from scoring.errors import counted, some


class StepName(StrEnum):
    PHOTOS = "photos"
    RUNS = "runs"
    POOL = "pool"
    PEOPLE = "people"
    JUDGING = "judging"
    REPORT = "report"


@dataclass
class Step:
    name: StepName
    done: bool
    status: str
    #: What to do if this step is next, the text of the button for it, and the URL name of its page.
    advice: str
    action: str
    page: str
    role: Role = Role.ADMIN


def study_steps(study: Study, progress: StudyProgress) -> list[Step]:
    """In order. The first that is not done is the next; the last is never done."""
    pool, waiting = _pool_step(study, progress), waiting_progress(study)
    judged = pool.done and progress.complete == progress.tags and not study.will_draw_more
    return [
        _photos_step(study, progress),
        _runs_step(study),
        pool,
        _people_step(study, judged),
        _judging_step(study, progress, waiting, judged),
        Step(
            StepName.REPORT,
            done=False,
            status="",
            advice=(
                "Judging is complete. If you add the run of another system, only its new tags "
                "will need judging."
            ),
            action="Read the report",
            page="report",
            role=Role.RESEARCHER,
        ),
    ]


def next_step(steps: list[Step]) -> Step:
    return next(step for step in steps if not step.done)


def _if_any(number: int, noun: str) -> str:
    return counted(number, noun) if number else ""


def _photos_step(study: Study, progress: StudyProgress) -> Step:
    status = _if_any(study.photos.count(), "photo")
    if imageless := study.photos.filter(HAS_NO_IMAGE).count():
        status += f", {imageless:,} without an image"
    if imageless and (unseen := _waiting_for_images(study, progress)):
        advice = (
            f"All that is left to judge is on {counted(unseen, 'photo')} without an image. "
            "Add the images, each named after its photo’s id."
        )
        return Step(StepName.PHOTOS, False, status, advice, "Add images", "photos")
    advice = (
        "Add the photos that the systems have tagged: images, a table, or saved Flickr responses."
    )
    return Step(StepName.PHOTOS, bool(status), status, advice, "Add photos", "photos")


def _waiting_for_images(study: Study, progress: StudyProgress) -> int:
    """The photos that need grades, if nobody can be shown any of them."""
    unfinished = study.photos.filter(pool__votes_missing__gt=0)
    if not progress.grades_left or unfinished.exclude(HAS_NO_IMAGE).exists():
        return 0
    return unfinished.count()


def _runs_step(study: Study) -> Step:
    status = _if_any(study.runs.count(), "system")
    advice = "Add each system’s ranked tags, or let Tagpool make baseline runs."
    return Step(StepName.RUNS, bool(status), status, advice, "Add runs", "runs", Role.RESEARCHER)


def _pool_step(study: Study, progress: StudyProgress) -> Step:
    done = progress.tags > 0 and not study.pool_outdated
    status = _if_any(progress.tags, "drawn tag" if study.budget else "tag")
    if status and not done:
        status += ", out of date"
    advice = (
        f"Merge each system’s top {study.depth} tags into one list per photo. "
        "You see the cost first."
    )
    return Step(StepName.POOL, done, status, advice, "Pool the runs", "pool")


def _people_step(study: Study, judged: bool) -> Step:
    assessors, gaps = len(available_assessors(study)), topic_gaps(study)
    enough = assessors >= study.overlap
    if enough and gaps:
        advice = f"Too few assessors know {some(gaps)}. Invite more, or change their topics."
    else:
        advice = (
            f"Invite at least {counted(study.overlap, 'assessor')}. "
            "Each gets a link, and needs no password."
        )
    done, status = judged or (enough and not gaps), _if_any(assessors, "assessor")
    if is_recruiting(study):
        done, status = True, " and ".join(filter(None, [status, "an open call"]))
    return Step(StepName.PEOPLE, done, status, advice, "Invite assessors", "people")


def _judging_step(
    study: Study, progress: StudyProgress, waiting: StudyProgress, judged: bool
) -> Step:
    status = ""
    if progress.tags:
        status = f"{progress.complete:,} of {counted(progress.tags, 'tag')} complete"
    if progress.tags and study.budget:
        status = f"{progress.spent(study):,} of the budget’s {study.budget:,} grades given"
    if progress.disputed:
        status += f", {progress.disputed:,} disputed"
    if waiting.photos:
        status += f", {counted(waiting.photos, 'photo')} waiting"
    if progress.disputed and (judged or study.state == Study.State.CLOSED):
        advice = (
            f"Assessors are tied on {counted(progress.disputed, 'tag')}, "
            "which count as not good until settled."
        )
        return Step(StepName.JUDGING, False, status, advice, "Settle the disputes", "adjudication")
    advice = f"Judging is {study.state}, with {counted(progress.grades_left, 'grade')} to go."
    if study.will_draw_more:
        advice = (
            f"Judging is {study.state}, with {counted(progress.grades_left, 'grade')} to go in "
            "the first step. The study then draws the rest of the tags by itself."
        )
    if study.state != Study.State.OPEN:
        return Step(StepName.JUDGING, judged, status, advice, "Open judging", "settings")
    if waiting.photos and waiting.grades_left == progress.grades_left:
        advice = f"Only {counted(waiting.photos, 'photo')} to go, passed on or without an image."
        return Step(StepName.JUDGING, judged, status, advice, "See what is waiting", "waiting")
    return Step(StepName.JUDGING, judged, status, advice, "Follow the judging", "dashboard")
