"""The steps of a study, and which one is next."""

from dataclasses import dataclass
from enum import StrEnum

from judging.models import Role, Study
from judging.models.studies import HAS_NO_IMAGE
from judging.people.topics import topic_gaps
from judging.queue.progress import StudyProgress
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
    photos, runs = study.photos.count(), study.runs.count()
    imageless = study.photos.filter(HAS_NO_IMAGE).count()
    pooled = progress.tags > 0 and not study.pool_outdated
    judged = pooled and progress.complete == progress.tags
    assessors = [
        m for m in study.members.filter(role=Role.ASSESSOR, excluded=False) if m.has_access
    ]
    gaps = topic_gaps(study)
    return [
        Step(
            StepName.PHOTOS,
            photos > 0,
            (counted(photos, "photo") + (f", {imageless:,} without an image" if imageless else ""))
            if photos
            else "",
            "Add the photos that the systems have tagged: images, a table, "
            "or saved Flickr responses.",
            "Add photos",
            "photos",
        ),
        Step(
            StepName.RUNS,
            runs > 0,
            counted(runs, "system") if runs else "",
            "Add each system’s ranked tags, or let Tagpool make baseline runs.",
            "Add runs",
            "runs",
            Role.RESEARCHER,
        ),
        Step(
            StepName.POOL,
            pooled,
            ""
            if not progress.tags
            else counted(progress.tags, "tag") + ("" if pooled else ", out of date"),
            f"Merge each system’s top {study.depth} tags into one list per photo. "
            "You see the cost first.",
            "Pool the runs",
            "pool",
        ),
        Step(
            StepName.PEOPLE,
            judged or (len(assessors) >= study.overlap and not gaps),
            counted(len(assessors), "assessor") if assessors else "",
            f"Too few assessors know {some(gaps)}. Invite more, or change their topics."
            if gaps and len(assessors) >= study.overlap
            else (
                f"Invite at least {counted(study.overlap, 'assessor')}. "
                "Each gets a link, and needs no password."
            ),
            "Invite assessors",
            "people",
        ),
        _judging_step(study, progress, judged),
        Step(
            StepName.REPORT,
            False,
            "",
            "Judging is complete.",
            "Read the report",
            "report",
            Role.RESEARCHER,
        ),
    ]


def _judging_step(study: Study, progress: StudyProgress, judged: bool) -> Step:
    status = (
        f"{progress.complete:,} of {counted(progress.tags, 'tag')} complete"
        if progress.tags
        else ""
    )
    if progress.disputed:
        status += f", {progress.disputed:,} disputed"
    if progress.disputed and (judged or study.state == Study.State.CLOSED):
        advice = (
            f"Assessors are tied on {counted(progress.disputed, 'tag')}, "
            "which count as not good until settled."
        )
        return Step(StepName.JUDGING, False, status, advice, "Settle the disputes", "adjudication")
    left = f"{counted(progress.grades_left, 'grade')} to go"
    if study.state != Study.State.OPEN:
        return Step(
            StepName.JUDGING,
            judged,
            status,
            f"Judging is {study.state}, with {left}.",
            "Open judging",
            "settings",
        )
    return Step(
        StepName.JUDGING,
        judged,
        status,
        f"Judging is open, with {left}.",
        "Follow the judging",
        "dashboard",
    )
