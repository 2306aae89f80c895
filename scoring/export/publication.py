"""A study packed for publishing: all that reproduces its report, and no assessor's name."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from scoring.core.records import JudgmentRecord
from scoring.core.study import StudyData
from scoring.errors import counted, printable, some
from scoring.export.files import Export, Exporter
from scoring.read.text.spreadsheet import csv_lines
from scoring.report.formats import render
from scoring.report.formats.layout import scope
from scoring.report.model import Report
from scoring.report.study import study_report
from scoring.support.filenames import file_stems


class Credit(NamedTuple):
    photo_id: str
    title: str
    owner: str
    licence: str
    page_url: str
    topic: str
    split: str


_README = """\
{name}: {scope}

To get the scores in report.html and report.json:

    tagpool score qrels.txt runs/*.run -m MRR -m S@1 -m S@5 -m P@5

Any TREC scorer gives the same numbers. In ids and tags, % and white space are percent-encoded.

qrels.txt          photo, 0, tag, and 1 for good or 0
qrels-graded.txt   the same with 2 for very good
{splits}runs/              each system's rankings, cut at the pool depth
pool.csv           every pooled tag, with its resolved grade
judgments.csv      every vote and adjudication, under pseudonyms
credits.csv        each photo's owner, licence and page; the images are not included
methods.txt        how the study was run
"""


def publication(
    data: StudyData,
    records: Sequence[JudgmentRecord],
    credits: Iterable[Credit],
    *,
    split: str | None = None,
    topic: str | None = None,
    systems: Sequence[str] = (),
    unjudged: str = "skip",
) -> Export:
    names = _pseudonyms(records)
    data = data.renamed(names)
    # Times of day would tell colleagues who is who, and so would rows in the order of the real
    # names.
    records = sorted(
        (
            replace(record, assessor=names[record.assessor or ""], judged_at=None)
            for record in records
        ),
        key=lambda record: (record.photo_id, record.tag, record.adjudication, record.assessor),
    )
    exporter = Exporter(data, split=split, topic=topic, systems=systems, unjudged=unjudged)
    everything = Exporter(data, split=split, topic=topic)
    qrels = exporter.qrels()
    report = study_report(data, split=split, topic=topic, systems=systems, unjudged=unjudged)

    by_split = {}
    present = data.photos.splits.present(exporter.selection.photos)
    for name, stem in file_stems([] if split else present).items():
        part = Exporter(data, split=name, topic=topic, systems=systems, unjudged=unjudged)
        if part.photos.any() and (part.has_grades or unjudged == "not-good"):
            by_split[f"splits/{stem}.qrels"] = part.qrels().files["qrels.txt"]

    ids = set(exporter.selection.ids(exporter.selection.photos))
    credited = sorted(credit for credit in credits if credit.photo_id in ids)
    files = {
        "README.txt": [_readme(data.name, report, bool(by_split))],
        **qrels.files,
        "qrels-graded.txt": exporter.qrels(graded=True).files["qrels.txt"],
        **by_split,
        **{f"runs/{name}": lines for name, lines in exporter.runs().files.items()},
        **everything.pool().files,
        **everything.judgments(records).files,
        "credits.csv": csv_lines([Credit._fields, *credited]),
        "methods.txt": [render(report, "methods")],
        "report.json": [render(report, "json")],
        "report.html": [render(report, "html")],
    }
    unlicensed = [credit.photo_id for credit in credited if not credit.licence]
    if unlicensed and not data.simulated_photos:
        qrels.warnings.append(
            f"No licence is on record for {counted(len(unlicensed), 'photo')}: {some(unlicensed)}."
        )
    return Export(files, f"{data.name} for publishing: {printable(scope(report))}.", qrels.warnings)


def _readme(name: str, report: Report, has_splits: bool) -> str:
    row = "splits/            qrels for each split alone, to score in place of qrels.txt\n"
    return _README.format(name=name, scope=printable(scope(report)), splits=row * has_splits)


def _pseudonyms(records: Sequence[JudgmentRecord]) -> dict[str, str]:
    """Numbered by first grade."""
    ordered = sorted(
        records, key=lambda record: record.judged_at.timestamp() if record.judged_at else 0
    )
    names = dict.fromkeys(record.assessor or "" for record in ordered)
    return {name: f"assessor-{number}" for number, name in enumerate(names, 1)}
