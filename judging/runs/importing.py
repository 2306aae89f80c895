"""Adding, replacing and removing systems' runs. None of it touches a judgment."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from judging.db.bulk import as_json, insert
from judging.db.changes import Planned, later, refresh_whole, revising, step, steps
from judging.db.seen import require_seen
from judging.jobs.summary import PREVIEW_PHOTOS, PREVIEW_TAGS, Summary, tracked
from judging.models import Member, Ranking, Run, Study
from judging.people.access import NotAllowed
from judging.people.names import valid_name
from judging.studies.photo_ids import StudyPhotos
from scoring.errors import InputError, counted, quoted, some
from scoring.support.progress import Progress, silent

_RANKINGS_PER_STEP = 900


@dataclass
class NewRun:
    system: str
    rankings: Mapping[str, Sequence[str]]
    #: What messages call it: its file's name.
    source: str = ""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def import_runs(
    *,
    study: Study,
    runs: Sequence[NewRun],
    member: Member | None = None,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Store runs, all or none.

    The same run again changes nothing; another run of a known system needs `replace`.
    `member` owns the new ones. Without one, the import has full rights and they have no owner.
    """
    refresh_whole(study)
    photos = StudyPhotos(study, "runs")
    known = {run.system: run for run in study.runs.select_related("owner")}
    summary = Summary(table=[["System", "Photos", "Status", "First ranking"]], data={"systems": {}})
    changes: list[tuple[NewRun, dict[str, Any]]] = []
    replaced = []
    preview = [["System", "Photo", "Tags, best first"]]
    for system, run in _by_system(runs).items():
        shared = _match_photos(run, photos, summary)
        status, values = _compared(run, len(shared), known.get(system))
        if status == "replaced":
            replaced.append(system)
        if status == "new":
            values["owner"] = member
        elif status != "unchanged":
            _require_right_to_replace(member, known[system])
        if status != "unchanged":
            changes.append((run, values))
        example = f"{shared[0]}: {' · '.join(run.rankings[shared[0]][:5])}"
        summary.table.append([system, f"{len(shared):,}", status, example])
        summary.data["systems"][system] = {"photos": len(shared), "status": status}
        for key in shared[: max(1, PREVIEW_PHOTOS // len(runs))]:
            preview.append([system, key, " · ".join(run.rankings[key][:PREVIEW_TAGS])])
    summary.headline = f"{counted(len(runs), 'run')} {'found' if dry_run else 'imported'}."
    if replaced and not replace:
        summary.confirmations["replace"] = (
            f"Replace the present run of {some(replaced, 10)}; all judgments stay"
        )
    if dry_run:
        summary.preview = preview if len(runs) > 1 else [row[1:] for row in preview]
    if dry_run or not changes:
        return summary
    summary.require_confirmations()

    def planned() -> Iterator[Planned]:
        for run, _ in changes:
            rows = (
                (pk, list(run.rankings[key]) if key in run.rankings else None)
                for key, pk in photos.numbers.items()
            )
            rows_shown = tracked(rows, "Storing runs", progress, len(photos.numbers))
            yield from steps(_store_rankings, rows_shown, _RANKINGS_PER_STEP, run.system)

    with revising(study, planned(), progress) as current:
        for run, values in changes:
            stored = current.runs.update_or_create(system=run.system, defaults=values)[0]
            current.pool_outdated |= not stored.pooled
    return summary


def _require_right_to_replace(member: Member | None, run: Run) -> None:
    if member and run.owner and not member.may_replace(run.owner):
        raise NotAllowed(
            f"The run of {quoted(run.system)} belongs to {quoted(run.owner.name)}, and only they "
            "or an admin can replace it. Give yours another system name, or your baseline runs a "
            "prefix. Nothing was imported."
        )


def remove_run(*, run: Run, seen: str | None = None) -> None:
    """Its tags stay in the pool until the next pooling. Their judgments stay for good.

    `seen` is its digest.
    """
    refresh_whole(run.study)
    if present := Run.objects.filter(pk=run.pk).first():
        require_seen(seen, present.digest, f"The run of {quoted(run.system)}")
    photo_ids = run.rankings.values_list("photo", flat=True)
    planned = steps(_delete_rankings, photo_ids, _RANKINGS_PER_STEP, run.pk)
    with revising(run.study, planned) as current:
        current.pool_outdated = True
        later(current, [step(_delete_run, run.pk)])


def _store_rankings(study: Study, rows: list[tuple[int, list[str] | None]], system: str) -> None:
    """None stands for a photo that the run does not rank."""
    run_id = study.runs.get(system=system).pk
    _delete_rankings(study, [pk for pk, _ in rows], run_id)
    values = ((run_id, pk, as_json(tags)) for pk, tags in rows if tags is not None)
    insert(Ranking, ["run_id", "photo_id", "tags"], values)


def _delete_rankings(study: Study, photo_ids: list[int], run_id: int) -> None:
    Ranking.objects.filter(run=run_id, photo__in=photo_ids).delete()


def _delete_run(study: Study, run_id: int) -> None:
    study.runs.filter(pk=run_id).delete()


def _compared(run: NewRun, photo_count: int, old: Run | None) -> tuple[str, dict[str, Any]]:
    """How the run differs from the system's present one, and the columns to store for it."""
    values: dict[str, Any] = {
        "digest": rankings_digest(run.rankings),
        "photo_count": photo_count,
        "provenance": dict(run.provenance),
        "pooled": False,
        "created_at": timezone.now(),
    }
    if old is None:
        return "new", values
    if old.digest != values["digest"]:
        return "replaced", values
    # The study may have gained photos that the same file ranks, or tuning may have confirmed a run.
    same_photos = old.photo_count == photo_count
    values.update(
        provenance=values["provenance"] or old.provenance, pooled=old.pooled and same_photos
    )
    same = same_photos and old.provenance == values["provenance"]
    return "unchanged" if same else "updated", values


def _by_system(runs: Sequence[NewRun]) -> dict[str, NewRun]:
    found: dict[str, NewRun] = {}
    for run in runs:
        run.system = valid_name(run.system, "system’s name")
        if other := found.get(run.system):
            raise InputError(
                f"{other.source} and {run.source} both hold a system {quoted(run.system)}. Import "
                "them one at a time, each with a system name of its own. Nothing was imported."
            )
        found[run.system] = run
    return found


def rankings_digest(rankings: Mapping[str, Sequence[str]]) -> str:
    digest = hashlib.sha256()
    for key in sorted(rankings):
        digest.update(as_json([key, *rankings[key]]).encode())
    return digest.hexdigest()


def _match_photos(run: NewRun, photos: StudyPhotos, summary: Summary) -> list[str]:
    """Give the run the study's ids, and return those that it has. Remarks go into the summary."""
    source, photo_ids = run.source or run.system, photos.numbers
    summary.remark(run.notes, run.warnings)
    if own_ids := photos.spellings(source, run.rankings, summary):
        run.rankings = {own_ids.get(key, key): tags for key, tags in run.rankings.items()}
    if missing := [key for key in photo_ids if key not in run.rankings]:
        summary.warnings.append(
            f"{quoted(run.system)} lacks {counted(len(missing), 'photo')} ({some(missing)}), "
            "and scores 0 there."
        )
    if foreign := [key for key in run.rankings if key not in photo_ids]:
        summary.warnings.append(
            f"{source}: left out {counted(len(foreign), 'photo')} that the study does not "
            f"have ({some(foreign)})."
        )
    return [key for key in photo_ids if key in run.rankings]
