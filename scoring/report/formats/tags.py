"""Which tags each system gets right and wrong."""

from scoring.report.formats.layout import Blocks, Table, ranked
from scoring.report.model import Report


def tags(report: Report) -> Blocks:
    yield from wrong_tags(report)


def wrong_tags(report: Report) -> Blocks:
    if not report.study:
        return
    rows = [
        [system, ", ".join(f"{row.tag} ({row.wrong:,} of {row.judged:,})" for row in wrong)]
        for system in ranked(report)
        if (wrong := report.study.wrong_tags[system])
    ]
    if rows:
        reading = "“3 of 4” means that the tag was judged on 4 photos, and was not good on 3."
        yield Table("Tags most often wrong", ["System", "Tags"], rows, reading, 2, detail=True)
