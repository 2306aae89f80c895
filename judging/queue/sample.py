"""Keeping the sample of a study with a budget: starting it, and storing each step's draws.

`Study.drawing` says what is to be done next, so that the worker can do it after a crash.
"""

from contextlib import suppress

from django.db import connection
from django.db.models import Exists, OuterRef

from judging.db.bulk import as_json, execute, marks, select
from judging.db.changes import later, prepared, refresh_whole, step, steps
from judging.db.transactions import StudyDeleted, grading
from judging.models import Assignment, Judgment, Study
from judging.models.studies import IS_DRAFT
from judging.queue import workload
from judging.queue.claims import lapse, real_claims
from judging.queue.overlap import spread_overlap
from judging.queue.progress import study_progress
from judging.queue.reuse import study_data
from scoring.budget.drawing import next_step, seeded_number
from scoring.budget.forecast import Forecast
from scoring.core.sample import Draw
from scoring.support.progress import Progress, silent

Drawing = Study.Drawing
#: The next step is drawn once no more than this share of the grades so far is missing.
STRAGGLING = 0.1


class _Overtaken(Exception):
    """The study has changed since the draws were made."""


def is_fixed(study: Study) -> bool:
    """Whether assessors have begun on the sample. Until then, any change may start it anew."""
    if not study.budget or not study.grades_drawn:
        return False
    if real_claims(study).filter(state=Assignment.State.HELD).exists():
        return True
    begun = study.pools.filter(judged__gt=0, draw__isnull=False)
    return any(judged > len(known) for judged, known in begun.values_list("judged", "draw__known"))


def forecast(study: Study) -> Forecast:
    """For the pool as it is stored."""
    length = "json_array_length" if connection.vendor == "sqlite" else "jsonb_array_length"
    [(photos, grades)] = select(
        f"SELECT COUNT(*), SUM(({length}(tags) - asked) * overlap + votes_missing)"
        f" FROM judging_photopool WHERE study_id = %s AND {length}(tags) > 0",
        [study.pk],
    )
    return Forecast(study.budget or 0, photos, grades or 0)


def set_drawing(study: Study, drawing: str, grades: int | None = None) -> None:
    """Needs `writing`."""
    study.drawing, study.grades_drawn = drawing, study.grades_drawn if grades is None else grades
    Study.objects.filter(pk=study.pk).update(drawing=drawing, grades_drawn=study.grades_drawn)


def start_later(study: Study) -> None:
    """Forget any draws, and put the photos in the seed's order. Needs `changing`."""
    set_drawing(study, Drawing.DUE, 0)
    lapse(study, study.assignments.all())
    # Earlier grades may come from a sample with the same seed, and must not follow the new order.
    salt = study.pools.filter(Exists(Judgment.objects.filter(photo=OuterRef("pk")))).count()
    photo_ids = study.pools.values_list("pk", flat=True)
    later(study, steps(_reorder, photo_ids, workload.BATCH, salt))
    later(study, [step(_after_reordering)])


def _reorder(study: Study, photo_ids: list[int], salt: int) -> None:
    query = f'SELECT id, "key" FROM judging_photo WHERE id IN {marks(photo_ids)}'
    for pk, key in select(query, photo_ids):
        execute(
            "UPDATE judging_photopool SET position = %s, draw = NULL WHERE photo_id = %s",
            [seeded_number(study.seed or 0, "order", salt, key), pk],
        )


def _after_reordering(study: Study) -> None:
    spread_overlap(study)
    photo_ids = study.pools.values_list("pk", flat=True)
    later(study, steps(_note_known_tags, photo_ids, workload.photos_per_step(study)))


def _note_known_tags(study: Study, photo_ids: list[int]) -> None:
    loads = workload.load(study, photo_ids).values()
    for work in loads:
        if known := list(filter(work.is_complete, work.pool)):
            work.drawn = known
            store_draw(work.photo_id, Draw(dict.fromkeys(known, 1.0), known, known))
    workload.store(loads)


def store_draw(photo_id: int, draw: Draw) -> None:
    query = "UPDATE judging_photopool SET draw = %s WHERE photo_id = %s"
    execute(query, [as_json(draw._asdict()), photo_id])


def ask_for_more(study: Study) -> None:
    """An assessor has found nothing to do, so stragglers are waited for no longer.

    Needs `grading`.
    """
    if study.drawing == Drawing.WAITING:
        set_drawing(study, Drawing.DUE)


def advance(study: Study, progress: Progress = silent) -> None:
    """Draw the next tags for as long as that is due."""
    while study.budget:
        refresh_whole(study)
        if study.drawing == Drawing.WAITING and _is_nearly_judged(study):
            with grading(study) as current:
                if current.edition == study.edition:
                    ask_for_more(current)
        elif study.drawing == Drawing.DUE and study.runs.filter(pooled=True).exists():
            with suppress(_Overtaken):
                _draw(study, progress)
        else:
            return


def advance_studies(*states: str) -> None:
    for study in Study.objects.filter(drawing__in=states).exclude(IS_DRAFT):
        with suppress(StudyDeleted, Study.DoesNotExist):
            advance(study)


def _is_nearly_judged(study: Study) -> bool:
    return study_progress(study).grades_left <= STRAGGLING * study.grades_drawn


def _draw(study: Study, progress: Progress) -> None:
    data = study_data(study)
    if not data.sample or not any(run.pooled for run in data.runs):
        return
    drawn = next_step(data)
    numbers = dict(study.photos.values_list("key", "pk"))
    # In the queue's order, since assessors may start on the first while the rest are stored.
    photos = drawn.photos[data.photos.positions[drawn.photos].argsort()].tolist()
    rows = (
        (numbers.get(data.photos.ids[photo]), drawn.sample.of(data.pairs, photo))
        for photo in photos
    )
    planned = steps(_store_draws, rows, workload.photos_per_step(study))
    with prepared(study, planned, progress) as current:
        if current.edition_before != study.edition:
            raise _Overtaken
        drawing = Drawing.CLOSED if drawn.sample.closed else Drawing.WAITING
        set_drawing(current, drawing, drawn.grades)


def _store_draws(study: Study, rows: list[tuple[int, list[object]]]) -> None:
    for photo_id, draw in rows:
        store_draw(photo_id, Draw._make(draw))
    workload.refresh(study, [photo_id for photo_id, _ in rows])
