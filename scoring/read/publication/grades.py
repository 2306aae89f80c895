"""A publication's grades, and whether its pool and qrels say the same."""

from collections.abc import Iterator
from sys import intern

from scoring.core.grades import GOOD
from scoring.core.records import JudgmentRecord
from scoring.core.votes import PhotoVotes, Vote
from scoring.errors import counted, quoted
from scoring.read.judgments import read_judgments
from scoring.read.publication.folder import (
    MAX_ASSESSORS,
    MAX_PHOTO_GRADES,
    MAX_POOLED_TAGS,
    Folder,
    fault,
)
from scoring.read.publication.model import PublishedPhoto, PublishedStudy
from scoring.read.tables.opening import open_table
from scoring.read.text.source import Source
from scoring.read.text.values import to_number
from scoring.read.trec.reading import is_placeholder, read_qrels_entries

_POOL_COLUMNS = ("photo_id", "tag", "outcome", "votes")


def read_grades(folder: Folder, study: PublishedStudy, count: int | None) -> None:
    """Give each photo its grades, of which there must be `count` in all."""
    source = folder.source("judgments.csv")
    folder.progress("Reading judgments.csv", 0, None)
    records = read_judgments(source.path, name=source.name).records if _has_rows(source) else []
    if count is not None and len(records) != count:
        raise fault(source, f"it holds {counted(len(records), 'grade')}, not {count:,}")
    people: dict[str, JudgmentRecord] = {}
    adjudicated = set()
    for record in records:
        if not (photo := study.photos.get(record.photo_id)):
            raise fault(source, f"there is no photo {quoted(record.photo_id)}", record.line)
        if not record.assessor:
            raise fault(source, "the grade has no assessor", record.line)
        first = people.setdefault(record.assessor, record)
        if (first.excluded, first.unblinded) != (record.excluded, record.unblinded):
            problem = f"{quoted(record.assessor)} is marked differently on line {first.line}"
            raise fault(source, problem, record.line)
        if record.adjudication:
            if (record.photo_id, record.tag) in adjudicated:
                raise fault(source, f"{quoted(record.tag)} is adjudicated twice", record.line)
            adjudicated.add((record.photo_id, record.tag))
        record.photo_id, record.assessor = photo.record.id, first.assessor
        record.tag = intern(record.tag)
        photo.grades.append(record)
        if len(photo.grades) > MAX_PHOTO_GRADES:
            problem = f"a photo has more than the limit of {MAX_PHOTO_GRADES:,} grades"
            raise fault(source, problem, record.line)
    if len(people) > MAX_ASSESSORS:
        raise fault(source, f"it names more than the limit of {MAX_ASSESSORS:,} assessors")


def _has_rows(source: Source) -> bool:
    """A study may be published before its first grade."""
    return len(source.head.strip().splitlines()) > 1


def pool_rows(source: Source) -> Iterator[tuple[int, str, str, str, str]]:
    """The line, and the photo, tag, outcome and number of votes, of each row of pool.csv."""
    table = open_table(source, dict.fromkeys(_POOL_COLUMNS, ()), required=_POOL_COLUMNS)
    for lines, columns in table.column_batches(*_POOL_COLUMNS):
        photos, tags, outcomes, votes = (map(table.text, cells) for cells in columns)
        yield from zip(lines, photos, tags, outcomes, votes, strict=True)


def labels(source: Source) -> Iterator[tuple[str, str, float]]:
    """The photo, tag and label of each line of qrels."""
    entries = read_qrels_entries(source)
    columns = (entries.photos.codes.tolist(), entries.tags.codes.tolist(), entries.values.tolist())
    for photo, tag, label in zip(*columns, strict=True):
        if not is_placeholder(entries.tags.texts[tag]):
            yield entries.photos.texts[photo], entries.tags.texts[tag], label


def check_results(folder: Folder, study: PublishedStudy) -> None:
    """Refuse a study that would not have the pool and the qrels that were published with it."""
    source, good = folder.source("pool.csv"), {}
    published: dict[str, dict[str, tuple[str, str]]] = {key: {} for key in study.photos}
    results: dict[tuple[str, str], tuple[str, str]] = {}
    for line, key, tag, outcome, votes in pool_rows(source):
        if key not in published:
            raise fault(source, f"there is no photo {quoted(key)}", line)
        published[key][intern(tag)] = results.setdefault((outcome, votes), (outcome, votes))
    for done, (key, photo) in enumerate(study.photos.items(), 1):
        good[key] = _checked_good_tags(source, photo, published.pop(key))
        folder.progress("Checking the grades", done, len(study.photos))
    source = folder.source("qrels.txt")
    for key, tag, label in labels(source):
        if key not in good or label != (tag in good[key]):
            problem = f"the grades give {quoted(tag)} of photo {quoted(key)} another label"
            raise fault(source, problem)


def _checked_good_tags(
    source: Source, photo: PublishedPhoto, published: dict[str, tuple[str, str]]
) -> set[str]:
    key, pool = quoted(photo.record.id), photo.pool
    votes = PhotoVotes(pool=pool.tags, retired=pool.retired) if pool else PhotoVotes()
    if len(votes.pool) + len(votes.retired) > MAX_POOLED_TAGS:
        raise fault(source, f"photo {key} has more than the limit of {MAX_POOLED_TAGS:,} tags")
    if odd := (set(votes.pool) - published.keys()) | (
        published.keys() - {*votes.pool, *votes.retired}
    ):
        raise fault(source, f"the files differ on whether {quoted(min(odd))} of {key} is pooled")
    for record in photo.grades:
        vote = Vote(record.assessor or "", record.grade, excluded=record.excluded)
        votes.count(record.tag, vote, adjudication=record.adjudication)
    outcomes = votes.outcomes()
    for tag, result in published.items():
        found = (outcomes.get(tag, "unjudged"), len(votes.votes.get(tag, ())))
        if found != (result[0], to_number(result[1])):
            raise fault(
                source,
                f"{quoted(tag)} of photo {key} is {quoted(result[0])} with {quoted(result[1])} "
                f"votes here, but {found[0]} with {found[1]} in judgments.csv",
            )
    return {tag for tag, outcome in outcomes.items() if outcome in GOOD}
