"""Bringing in grades that were made elsewhere."""

import dataclasses
from collections import Counter
from collections.abc import Collection
from itertools import islice

from judging.db.changes import refresh_whole
from judging.jobs.summary import PREVIEW_PHOTOS, Summary, tracked
from judging.models import Adjudication, Judgment, Study
from judging.people.names import valid_name
from judging.quality.storing import Key, store_grades
from judging.queue.sample import advance
from judging.queue.votes import stored_pools
from judging.studies.photo_ids import StudyPhotos
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, Reading
from scoring.core.tags import normalizer
from scoring.errors import InputError, counted, quoted, some
from scoring.support.progress import Progress, silent

DEFAULT_ASSESSOR = "imported"


def import_judgments(
    *,
    study: Study,
    judgments: Reading[JudgmentRecord],
    source: str,
    assessor: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Store grades as imported, all or nothing.

    They update earlier imports, but never a grade given in the study.

    Where nobody is named, a differing grade may be a correction or a second person's, so it needs
    `replace`.
    """
    refresh_whole(study)
    summary = Summary(notes=list(judgments.notes), warnings=list(judgments.warnings))
    records = _matched(study, judgments.records, source, assessor, summary, progress)
    stored = _stored(study)
    differing = {
        key for key in records.keys() & stored.keys() if stored[key][0] != records[key].grade
    }
    protected = {key for key in differing if not stored[key][1]}
    fresh = {
        key: r
        for key, r in records.items()
        if key not in stored or (key in differing and key not in protected)
    }
    _describe(study, summary, records, fresh, differing, protected, dry_run)
    unnamed = sum(voter == DEFAULT_ASSESSOR for _, _, voter in differing - protected)
    if unnamed and not replace:
        summary.problems.append(
            f"{source} names no assessor, and differs from an earlier import without one. "
            "If these are another person’s grades, give that person’s name (--assessor)."
        )
        summary.confirmations["replace"] = (
            f"Replace {counted(unnamed, 'grade')} of the earlier import"
        )
    left_out = _reconcile_people(study, fresh.values(), summary)
    if fresh and not dry_run:
        summary.require_confirmations()
        store_grades(study, fresh, left_out, progress)
        before = study.grades_drawn
        advance(study, progress)
        if more := study.grades_drawn - before:
            summary.notes.append(f"The budget has now drawn tags for {more:,} more grades.")
    return summary


def _matched(
    study: Study,
    records: list[JudgmentRecord],
    source: str,
    assessor: str | None,
    summary: Summary,
    progress: Progress,
) -> dict[Key, JudgmentRecord]:
    """The records for the study's photos, with their tags normalised and their assessors named."""
    photos = StudyPhotos(study, "judgments")
    own_ids = photos.spellings(source, dict.fromkeys(r.photo_id for r in records), summary)
    normalize = normalizer(study.normalize)
    names = {
        name: valid_name(assessor or name or DEFAULT_ASSESSOR)
        for name in {r.assessor for r in records}
    }
    matched: dict[Key, JudgmentRecord] = {}
    foreign: Counter[str] = Counter()
    for record in tracked(records, "Checking judgments", progress):
        photo_id = own_ids.get(record.photo_id, record.photo_id)
        if photo_id not in photos.numbers:
            foreign[photo_id] += 1
            continue
        record = dataclasses.replace(
            record, photo_id=photo_id, tag=normalize(record.tag), assessor=names[record.assessor]
        )
        voter = None if record.adjudication else record.assessor
        key = (photos.numbers[photo_id], record.tag, voter)
        if (first := matched.setdefault(key, record)).grade != record.grade:
            raise InputError(
                f"{quoted(record.assessor or '')} grades {quoted(record.tag)} on photo "
                f"{quoted(record.photo_id)} as {record.grade.label} here and as "
                f"{first.grade.label} on line {first.line}. Keep one of the two, or name their "
                "assessors apart. Nothing was imported.",
                file=source,
                line=record.line,
            )
    if foreign:
        summary.warnings.append(
            f"{source}: left out {counted(foreign.total(), 'grade')} for "
            f"{counted(len(foreign), 'photo')} that the study does not have ({some(foreign)})."
        )
    return matched


def _stored(study: Study) -> dict[Key, tuple[str, bool]]:
    """Each present grade, and whether it was imported."""
    stored: dict[Key, tuple[str, bool]] = {}
    for model in (Judgment, Adjudication):
        rows = model.objects.filter(photo__study=study).values_list(
            "photo", "tag", "member__name", "grade", "imported"
        )
        for pk, tag, name, grade, imported in rows:
            stored[pk, tag, name if model is Judgment else None] = (grade, imported)
    return stored


def _describe(
    study: Study,
    summary: Summary,
    records: dict[Key, JudgmentRecord],
    fresh: dict[Key, JudgmentRecord],
    differing: set[Key],
    protected: set[Key],
    dry_run: bool,
) -> None:
    changed = len(differing - protected)
    added, unchanged = len(fresh) - changed, len(records) - len(fresh)
    pools = stored_pools(study)
    unpooled = sum(not pools[pk].was_pooled(tag) for pk, tag, _ in records)
    summary.headline = (
        f"{counted(len(records), 'grade')} {'found' if dry_run else 'imported'}: "
        f"{added:,} new, {changed:,} changed, {unchanged:,} unchanged."
    )
    summary.data = {
        "grades": len(records),
        "added": added,
        "changed": changed,
        "unchanged": unchanged,
        "unpooled": unpooled,
    }
    mix = Counter((record.assessor or "", record.grade) for record in records.values())
    summary.table = [["Assessor", *(grade.label.capitalize() for grade in Grade)]] + [
        [name, *(f"{mix[name, grade]:,}" for grade in Grade)]
        for name in sorted({name for name, _ in mix})
    ]
    if dry_run:
        first = islice(records.values(), 2 * PREVIEW_PHOTOS)
        summary.preview = [["Photo", "Tag", "Grade", "Assessor"]]
        summary.preview += [[r.photo_id, r.tag, r.grade.label, r.assessor or ""] for r in first]
    if unpooled:
        summary.notes.append(
            f"Outside the pool: {counted(unpooled, 'grade')}. "
            "They are kept, and count once their tags are pooled."
        )
    if changed:
        summary.warnings.append(
            f"This changes {counted(changed, 'grade')} imported earlier under the same name."
        )
    if protected:
        examples = some(sorted(f"{records[key].photo_id}: {key[1]}" for key in protected))
        summary.warnings.append(
            f"Kept {counted(len(protected), 'grade')} given in this study, "
            f"where the file differs ({examples})."
        )


def _reconcile_people(
    study: Study, records: Collection[JudgmentRecord], summary: Summary
) -> set[str]:
    """Warn of names that the study knows already. Returns the names to leave out of the results."""
    names = {r.assessor or "" for r in records}
    marked = {r.assessor or "" for r in records if r.excluded}
    known = [member for member in study.members.order_by("name") if member.name in names]
    # A file does not overrule the admin on someone whose grades count in this study.
    counting = {
        m.name for m in known if m.name in marked and not m.excluded and m.judgment_set.exists()
    }
    if invited := [member.name for member in known if member.has_access]:
        summary.warnings.append(
            f"These grades become those of {some(invited, 10)}, invited to this study. "
            "If they are someone else’s, use another name."
        )
    if counting:
        summary.warnings.append(
            f"The file leaves {some(sorted(counting), 10)} out of the results, but here their "
            "grades count. To leave them out, see People."
        )
    if left_out := (marked - counting).union(m.name for m in known if m.excluded):
        summary.warnings.append(
            f"The grades of {some(sorted(left_out), 10)} are stored, but left out of the results."
        )
    return marked - counting
