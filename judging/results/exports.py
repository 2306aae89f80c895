"""A study's exports.

Pages, admin actions, commands and the API all call here, and so give the same bytes.
"""

from judging.db.transactions import reading
from judging.models import Role, Study
from judging.queue.snapshot import judgment_records, study_data
from judging.results.downloads import Download
from judging.results.options import ExportOptions
from scoring.errors import InputError, quoted
from scoring.export.files import Export, Exporter, encoded, zipped
from scoring.export.publication import Credit, publication

#: Each kind of export, with the role that it needs.
EXPORTS = {
    "qrels": Role.RESEARCHER,
    "runs": Role.RESEARCHER,
    "judgments": Role.RESEARCHER,
    "pool": Role.RESEARCHER,
    "publication": Role.ADMIN,
}


def build_export(study: Study, kind: str, options: ExportOptions) -> Export:
    if kind not in EXPORTS:
        raise InputError(f"{quoted(kind)} is not an export. Use one of {', '.join(EXPORTS)}.")
    with reading():
        data = study_data(study)
        records = list(judgment_records(study)) if kind in ("judgments", "publication") else []
        if kind == "publication":
            rows = study.photos.values_list("key", *Credit._fields[1:])
            credits = [Credit(*row) for row in rows]
    if kind == "publication":
        unjudged = options.unjudged or "skip"
        return publication(data, records, credits, **options.scope, unjudged=unjudged)
    exporter = Exporter(data, **options.scope, unjudged=options.unjudged)
    if kind == "judgments":
        return exporter.judgments(records)
    if kind == "qrels":
        return exporter.qrels(graded=options.graded)
    return exporter.runs() if kind == "runs" else exporter.pool()


def export_download(study: Study, kind: str, options: ExportOptions) -> Download:
    """As one file: runs and the publication come as a zip."""
    export = build_export(study, kind, options)
    if kind in ("runs", "publication"):
        return Download(f"{study.slug}-{kind}.zip", zipped(export.files), export.warnings)
    [(name, pieces)] = export.files.items()
    if kind == "qrels" and options.graded:
        name = f"graded-{name}"
    return Download(f"{study.slug}-{name}", encoded(pieces), export.warnings)
