"""Creating a study and changing its settings."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError

from judging.db.changes import changing, later, refresh_whole, step, steps
from judging.db.seen import own_edits
from judging.db.transactions import atomic_write, writing
from judging.models import Account, Adjudication, Judgment, PhotoPool, Study
from judging.models.studies import CONTEXT_FIELDS, IS_DRAFT
from judging.people.members import admit_admin
from judging.queue import workload
from judging.queue.claims import lapse
from judging.queue.overlap import spread_overlap
from judging.queue.places import follow_state
from judging.queue.sample import advance
from judging.studies.budget import check_budget, follow_budget, protect_sample
from judging.studies.options import StudySettings
from scoring.errors import InputError, counted, quoted, some


def find_study(slug: str) -> Study:
    """For commands, which act with full rights."""
    studies = Study.objects.exclude(IS_DRAFT)
    if study := studies.filter(slug=slug).first():
        refresh_whole(study)
        return study
    known = some(studies.order_by("slug").values_list("slug", flat=True), 10)
    hint = f"The studies are {known}." if known else "Create it with `tagpool create_study`."
    raise InputError(f"There is no study {quoted(slug)}. {hint}")


def create_study(
    *, slug: str, admin: Account | None = None, simulated: bool = False, **settings: Any
) -> Study:
    study = Study(slug=slug, simulated=simulated)
    _apply(study, settings)
    check_new_name(slug)
    with atomic_write():
        _save_new(study)
        if admin:
            admit_admin(study=study, account=admin)
            _use_up_replacement(study)
    return study


def name_study(*, draft: Study, slug: str, simulated: bool, pool_outdated: bool) -> None:
    """Make a draft a study that people can see."""
    with writing(draft) as study:
        study.slug, study.simulated, study.pool_outdated = slug, simulated, pool_outdated
        _save_new(study)
        _use_up_replacement(study)


def _use_up_replacement(study: Study) -> None:
    """From now on its admin may create studies for as long as they are an admin."""
    Account.objects.filter(memberships__study=study).update(may_replace_study=False)


def check_new_name(slug: str) -> None:
    try:
        Study._meta.get_field("slug").clean(slug, None)
    except ValidationError:
        raise InputError(
            f"{quoted(slug)} cannot be a study’s name. "
            "Use up to 50 letters (a to z), digits, - and _."
        ) from None
    if Study.objects.filter(slug=slug).exists():
        raise _taken(slug)


def _save_new(study: Study) -> None:
    try:
        study.save()
    except IntegrityError:
        raise _taken(study.slug) from None


def _taken(slug: str) -> InputError:
    return InputError(f"There is already a study {quoted(slug)}. Choose another name.")


def update_study(*, study: Study, seen: Mapping[str, Any] | None = None, **settings: Any) -> Study:
    """Change settings, unless that would make existing grades mean something else."""
    with changing(study) as current:
        before = Study.objects.get(pk=study.pk)
        changed = _apply(current, own_edits(current, settings, seen))
        _protect_grades(before, current, changed)
        starts_anew = protect_sample(before, current, changed)
        if changed & {"depth", "normalize", "own_tags"}:
            current.revision += 1
            current.pool_outdated = True
            current.runs.update(pooled=False)
            if _invalidating(before, current, changed):
                # Nothing is judged yet, and nobody may go on to judge by the old rule.
                current.assignments.all().delete()
                current.drawing, current.grades_drawn, starts_anew = Study.Drawing.NONE, 0, False
                photo_ids = current.pools.values_list("pk", flat=True)
                later(current, steps(_delete_pools, photo_ids, workload.BATCH))
        current.save()
        if changed & {"overlap", "overlap_share"}:
            later(current, [step(spread_overlap)])
        if "economy" in changed:
            workload.refresh_later(current, current.pools.all())
        if changed & {"overlap", "overlap_share", "economy"}:
            lapse(current, current.assignments.filter(ahead=True))
        if "state" in changed:
            follow_state(current)
        follow_budget(current, changed, starts_anew=starts_anew)
    study.refresh_from_db()
    advance(study)
    return study


def _delete_pools(study: Study, photo_ids: list[int]) -> None:
    PhotoPool.objects.filter(pk__in=photo_ids).delete()


def _apply(study: Study, settings: dict[str, Any]) -> set[str]:
    """Check and set those of the `StudySettings` that are given. Returns the names that changed."""
    if "instructions" in settings:
        settings = settings | {"instructions": settings["instructions"].strip()}
    StudySettings(**settings)
    if "shown_fields" in settings:
        in_order = [name for name in CONTEXT_FIELDS if name in settings["shown_fields"]]
        settings = settings | {"shown_fields": in_order}
    if settings.get("seed") is None:
        settings = settings | {"seed": study.seed}
    changed = {name for name, value in settings.items() if getattr(study, name) != value}
    for name in changed:
        setattr(study, name, settings[name])
    check_budget(study)
    return changed


def _invalidating(before: Study, after: Study, changed: set[str]) -> str | None:
    """Why the new pooling rules would not fit grades given under the old ones."""
    if "normalize" in changed:
        return "Tag normalising cannot change: grades belong to the tags as they are spelt now"
    if after.depth < before.depth:
        return (
            f"The pool depth cannot go below {before.depth}: "
            "judged tags would drop out of the scores"
        )
    if "own_tags" in changed and after.own_tags == Study.OwnTags.DROP:
        return (
            "The photos’ own tags cannot be dropped now: judged tags would drop out of the scores"
        )
    return None


def _protect_grades(before: Study, after: Study, changed: set[str]) -> None:
    judgments = Judgment.objects.filter(photo__study=before)
    if reason := _invalidating(before, after, changed):
        graded = judgments.count() + Adjudication.objects.filter(photo__study=before).count()
        # Grades imported before any pooling depend on the tags' spelling alone.
        if graded and ("normalize" in changed or before.pools.exists()):
            raise InputError(
                f"{reason}. "
                f"The study has {counted(graded, 'grade')}; start a new study for other rules."
            )
    if "shown_fields" in changed and (given := judgments.filter(imported=False).count()):
        raise InputError(
            f"What assessors see cannot change: {counted(given, 'grade')} rest on the present "
            "context, and later ones would not be comparable. Start a new study for another "
            "context."
        )
