"""A study packed for publishing: all that reproduces its report, and no assessor's name."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from scoring.core.judgment_rows import as_row
from scoring.core.selection import choose_runs
from scoring.core.study import StudyData
from scoring.errors import counted, printable, some
from scoring.export.files import Export, Exporter
from scoring.export.pseudonyms import use_pseudonyms, withhold_secrets
from scoring.export.readme import readme
from scoring.export.study_files import narrow, study_files
from scoring.read.publication.model import CREDITS, PublishedStudy
from scoring.read.text.spreadsheet import csv_lines
from scoring.report.formats import render
from scoring.report.formats.layout import scope
from scoring.report.study import study_report
from scoring.support.filenames import file_stems


def publication(
    data: StudyData,
    study: PublishedStudy,
    *,
    split: str | None = None,
    topic: str | None = None,
    systems: Sequence[str] = (),
    unjudged: str = "skip",
) -> Export:
    """`data` and `study` are the same study. `study` is changed into what is published."""
    data = data.renamed(use_pseudonyms(study))
    if data.sample and systems:
        # The estimates draw on every pooled system, and must come again from those published.
        data = replace(data, runs=sorted(choose_runs(data, systems), key=lambda run: run.system))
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
    narrow(study, ids, set(systems))
    withhold_secrets(study)
    study.provisional, study.sampled = report.provisional, bool(report.design)
    study.selection = {
        "split": split or "",
        "topic": topic or "",
        "systems": list(systems),
        "unjudged": unjudged,
    }
    photos = [study.photos[key].record for key in sorted(ids)]
    credits = ([photo.id, *(getattr(photo, name) for name in CREDITS)] for photo in photos)
    grades = (grade for photo in photos for grade in study.photos[photo.id].grades)
    files = {
        "README.txt": [readme(study, scope(report), bool(by_split))],
        **qrels.files,
        "qrels-graded.txt": exporter.qrels(graded=True).files["qrels.txt"],
        **by_split,
        **{f"runs/{name}": lines for name, lines in exporter.runs().files.items()},
        **everything.pool().files,
        **everything.judgments(map(as_row, grades)).files,
        "credits.csv": csv_lines(chain([["photo_id", *CREDITS]], credits)),
        "methods.txt": [render(report, "methods")],
        "report.json": [render(report, "json")],
        "report.html": [render(report, "html")],
        **study_files(study),
    }
    warnings = qrels.warnings + study.warnings
    unlicensed = [photo.id for photo in photos if not photo.licence]
    if unlicensed and not data.simulated_photos:
        warnings.append(
            f"No licence is on record for {counted(len(unlicensed), 'photo')}: {some(unlicensed)}."
        )
    summary = f"{data.name} for publishing: {printable(scope(report))}."
    return Export(files, summary, warnings, sampled=study.sampled)
