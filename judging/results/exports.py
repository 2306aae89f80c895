"""A study's exports.

Pages, admin actions, commands and the API all call here, and so give the same bytes.
"""

from collections.abc import Sequence

from judging.db.transactions import reading
from judging.models import Study
from judging.queue.snapshot import judgment_records, study_data
from judging.results.downloads import Download
from scoring.errors import InputError, quoted
from scoring.export.files import Export, Exporter, encoded, zipped
from scoring.export.publication import Credit, publication

#: Researchers may have these. The `publication` is for admins.
KINDS = ("qrels", "runs", "judgments", "pool")


def build_export(
    study: Study,
    kind: str,
    *,
    graded: bool = False,
    split: str | None = None,
    systems: Sequence[str] = (),
    unjudged: str | None = None,
) -> Export:
    if kind not in (*KINDS, "publication"):
        raise InputError(f"{quoted(kind)} is not an export. Use {', '.join(KINDS)} or publication.")
    with reading():
        data = study_data(study)
        records = list(judgment_records(study)) if kind in ("judgments", "publication") else []
        if kind == "publication":
            credits = [Credit(*row) for row in study.photos.values_list("key", *Credit._fields[1:])]
    if kind == "publication":
        return publication(
            data, records, credits, split=split, systems=systems, unjudged=unjudged or "skip"
        )
    exporter = Exporter(data, split=split, systems=systems, unjudged=unjudged)
    if kind == "judgments":
        return exporter.judgments(records)
    if kind == "qrels":
        return exporter.qrels(graded=graded)
    return exporter.runs() if kind == "runs" else exporter.pool()


def export_download(
    study: Study,
    kind: str,
    *,
    graded: bool = False,
    split: str | None = None,
    systems: Sequence[str] = (),
    unjudged: str | None = None,
) -> Download:
    """As one file: runs and the publication come as a zip."""
    export = build_export(
        study, kind, graded=graded, split=split, systems=systems, unjudged=unjudged
    )
    if kind in ("runs", "publication"):
        return Download(f"{study.slug}-{kind}.zip", zipped(export.files), export.warnings)
    [(name, pieces)] = export.files.items()
    return Download(
        f"{study.slug}-{'graded-' * (graded and kind == 'qrels')}{name}",
        encoded(pieces),
        export.warnings,
    )
