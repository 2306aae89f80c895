"""Adding, replacing and removing systems' runs. None of it touches a judgment."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.utils import timezone

from judging.db.bulk import as_json, staged
from judging.db.transactions import revising
from judging.jobs.summary import Summary, tracked
from judging.models import Ranking, Run, Study
from judging.people.names import valid_name
from scoring.errors import InputError, counted, quoted, some
from scoring.read.runs import read_runs
from scoring.support.progress import Progress, silent


@dataclass
class NewRun:
    system: str
    rankings: Mapping[str, Sequence[str]]
    #: What messages call it: its file's name.
    source: str = ""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def read_run_files(
    files: Sequence[tuple[Path, str]],
    *,
    system: str | None = None,
    ids: Path | None = None,
    tag_separator: str | None = None,
    progress: Progress = silent,
) -> list[NewRun]:
    """The runs in files, each given as its path and the name by which its user knows it."""
    if system and len(files) > 1:
        raise InputError(
            "One system’s name was given for several files. "
            "Import them one at a time, or give no name."
        )
    return [
        NewRun(run.name, run, name, notes=run.notes, warnings=run.warnings)
        for path, name in tracked(files, "Reading runs", progress)
        for run in read_runs(path, name=name, system=system, ids=ids, tag_separator=tag_separator)
    ]


def import_runs(
    *,
    study: Study,
    runs: Sequence[NewRun],
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Store runs, all or none.

    The same run again changes nothing; another run of a known system needs `replace`.
    """
    study.refresh_from_db()
    photo_ids: dict[str, int] = dict(study.photos.order_by("pk").values_list("key", "pk"))
    if not photo_ids:
        raise InputError("The study has no photos yet. Import its photos first, then the runs.")
    known = {run.system: run for run in study.runs.all()}
    summary = Summary(table=[["System", "Photos", "Status", "First ranking"]], data={"systems": {}})
    changes: list[tuple[NewRun, dict[str, Any]]] = []
    replaced = []
    for system, run in _by_system(runs).items():
        shared = _check_photos(run, photo_ids, summary)
        old, digest = known.get(system), _digest(run)
        values: dict[str, Any] = {
            "digest": digest,
            "photo_count": len(shared),
            "provenance": dict(run.provenance),
        }
        if old is None:
            status = "new"
        elif old.digest != digest:
            status = "replaced"
            replaced.append(system)
        else:
            # The study may have gained photos that the same file also ranks, or tuning may have
            # confirmed a run.
            same = old.photo_count == len(shared) and old.provenance == (
                values["provenance"] or old.provenance
            )
            status = "unchanged" if same else "updated"
            values["provenance"] = values["provenance"] or old.provenance
        if status != "unchanged":
            pooled = bool(
                old and old.pooled and old.digest == digest and old.photo_count == len(shared)
            )
            changes.append((run, {**values, "pooled": pooled, "created_at": timezone.now()}))
        example = f"{shared[0]}: {' · '.join(run.rankings[shared[0]][:5])}"
        summary.table.append([system, f"{len(shared):,}", status, example])
        summary.data["systems"][system] = {"photos": len(shared), "status": status}
    summary.headline = f"{counted(len(runs), 'run')} {'found' if dry_run else 'imported'}."
    if replaced and not replace:
        summary.confirmations["replace"] = (
            f"Replace the present run of {some(replaced, 10)}; all judgments stay"
        )
    if dry_run or not changes:
        return summary
    summary.require_confirmations()

    with ExitStack() as stack:
        tables = []
        for run, values in changes:
            rows = (
                (pk, as_json(list(run.rankings[key])))
                for key, pk in photo_ids.items()
                if key in run.rankings
            )
            rows_shown = tracked(rows, "Storing runs", progress, values["photo_count"])
            tables.append(stack.enter_context(staged(Ranking, ["photo_id", "tags"], rows_shown)))
        with revising(study) as current:
            for (run, values), table in zip(changes, tables, strict=True):
                stored = current.runs.update_or_create(system=run.system, defaults=values)[0]
                stored.rankings.all().delete()
                table.publish(run_id=stored.pk)
                current.pool_outdated |= not stored.pooled
    return summary


def remove_run(*, run: Run) -> None:
    """Its tags stay in the pool until the study is pooled again, and their judgments
    stay for good.
    """
    run.study.refresh_from_db()
    with revising(run.study) as current:
        current.pool_outdated = True
        run.delete()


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


def _digest(run: NewRun) -> str:
    digest = hashlib.sha256()
    for key in sorted(run.rankings):
        digest.update(as_json([key, *run.rankings[key]]).encode())
    return digest.hexdigest()


def _check_photos(run: NewRun, photo_ids: dict[str, int], summary: Summary) -> list[str]:
    """The study's photos that the run ranks. What does not match goes into the summary."""
    source = run.source or run.system
    shared = [key for key in photo_ids if key in run.rankings]
    if not shared:
        theirs = quoted(next(iter(run.rankings), ""))
        raise InputError(
            f"{source} and the study share no photo: ids look like {theirs} in one and "
            f"{quoted(next(iter(photo_ids)))} in the other. Nothing was imported."
        )
    summary.notes += [note for note in run.notes if note not in summary.notes]
    summary.warnings += [warning for warning in run.warnings if warning not in summary.warnings]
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
    return shared
