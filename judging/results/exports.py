"""A study's exports.

Pages, admin actions, commands and the API all call here, and so give the same bytes.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

from judging.db.changes import reading_whole
from judging.models import Role, Study
from judging.publication.packing import published_study
from judging.queue.reuse import reused, study_data
from judging.queue.snapshot import judgment_rows
from judging.results.downloads import IN_MEMORY, Download, scratch_file, written
from judging.results.options import ExportOptions
from scoring.core.study import StudyData
from scoring.errors import InputError, quoted
from scoring.export.files import Export, Exporter, encoded, write_zip
from scoring.export.publication import publication

#: Each kind of export, with the role that it needs.
EXPORTS = {
    "qrels": Role.RESEARCHER,
    "runs": Role.RESEARCHER,
    "judgments": Role.RESEARCHER,
    "pool": Role.RESEARCHER,
    "publication": Role.ADMIN,
}
Offer = Export | InputError


def build_export(study: Study, kind: str, options: ExportOptions) -> Export:
    if kind not in EXPORTS:
        raise InputError(f"{quoted(kind)} is not an export. Use one of {', '.join(EXPORTS)}.")
    if kind == "publication":
        with reading_whole(study):
            data, published = study_data(study), published_study(study)
        unjudged = options.unjudged or "skip"
        return publication(data, published, **options.scope, unjudged=unjudged)
    with reading_whole(study):
        exporter = Exporter(study_data(study), **options.scope, unjudged=options.unjudged)
        if kind == "judgments":
            export = exporter.judgments(judgment_rows(study))
            export.files = {name: _set_aside(pieces) for name, pieces in export.files.items()}
            return export
    if kind == "qrels":
        return exporter.qrels(graded=options.graded)
    return exporter.runs() if kind == "runs" else exporter.pool()


def _set_aside(pieces: Iterable[str]) -> Iterator[str]:
    """Make a file now, while the database stands still, to be read at any pace."""
    file = io.TextIOWrapper(scratch_file(), "utf-8", newline="")
    file.writelines(pieces)
    file.seek(0)

    def blocks() -> Iterator[str]:
        with file:
            yield from iter(partial(file.read, IN_MEMORY), "")

    return blocks()


def export_offer(study: Study, kind: str, options: ExportOptions) -> Offer:
    """What the export would hold, without its files, or why there is none."""
    offers = reused(study, (Export, repr(options.scope)), partial(_offers, options.scope))
    if kind == "publication":
        # It is built around these qrels.
        return offers("qrels", options.unjudged or "skip")
    return offers(kind, options.unjudged)


def _offers(scope: dict[str, Any], data: StudyData) -> Callable[[str, str | None], Offer]:
    """From a kind and a rule for unjudged tags. Each is worked out when it is first asked for."""
    with_rule = cache(Exporter(data, **scope).with_rule)

    @cache
    def offer(kind: str, unjudged: str | None) -> Offer:
        exporter = with_rule(unjudged)
        makers: dict[str, Callable[[], Export]] = {
            "qrels": exporter.qrels,
            "runs": exporter.runs,
            "judgments": partial(exporter.judgments, ()),
            "pool": exporter.pool,
        }
        try:
            return replace(makers[kind](), files={})
        except InputError as error:
            return error.with_traceback(None)

    return offer


def export_download(study: Study, kind: str, options: ExportOptions) -> Download:
    """As one file: runs and the publication come as a zip."""
    export, file = build_export(study, kind, options), scratch_file()
    if kind in ("runs", "publication"):
        write_zip(export.files, file)
    else:
        [pieces] = export.files.values()
        file.writelines(encoded(pieces))
    name = options.export_name(study.slug, kind, sampled=export.sampled)
    return Download(name, written(file), export.warnings)
