"""What each photo still needs, and from whom.

`Workload` is the one statement of the rules. The derived columns of `PhotoPool` are its answers,
kept so that they can be searched. Every function that writes needs the study's `writing`
transaction, except `settle`.
"""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from judging.db.bulk import batches, marks, select
from judging.db.transactions import writing
from judging.models import Assignment, PhotoPool, Study
from scoring.core.grades import GOOD, Outcome, resolve
from scoring.core.pooling import needed_tags
from scoring.support.progress import Progress, silent

BATCH = 250
STALE: dict[str, Any] = {
    "stale": True,
    "wanted": True,
    "spent": "",
    "earlier": "",
    "reserved": False,
    "topic_code": 0,
}


@dataclass
class Workload:
    photo_id: int
    pool: list[str]
    #: Only in an economy study.
    rankings: list[list[str]] | None
    overlap: int
    has_image: bool
    topic: str
    #: Tag -> member -> grade, for members who count.
    votes: defaultdict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    #: The tags and members of the votes that do not count.
    uncounted: set[tuple[str, int]] = field(default_factory=set)
    adjudicated: dict[str, str] = field(default_factory=dict)
    #: Member -> the tags of their live claims.
    held: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: Members who passed the photo on or could not load it, and members who graded it here rather
    #: than by import.
    declined: set[int] = field(default_factory=set)
    visitors: set[int] = field(default_factory=set)

    def outcome(self, tag: str) -> Outcome | None:
        return resolve(self.votes[tag].values(), self.adjudicated.get(tag))

    def missing(self, tag: str) -> int:
        """How many more votes make the tag complete."""
        return 0 if tag in self.adjudicated else max(0, self.overlap - len(self.votes[tag]))

    def asked(self) -> list[str]:
        if self.rankings is None:
            return self.pool
        needed = needed_tags(
            self.rankings,
            good={tag for tag in self.pool if self.outcome(tag) in GOOD},
            complete={tag for tag in self.pool if not self.missing(tag)},
        )
        return [tag for tag in self.pool if tag in needed]

    def takers(self, tag: str) -> set[int]:
        """The members who have voted on the tag or hold it."""
        return self.votes[tag].keys() | [
            member for member, tags in self.held.items() if tag in tags
        ]

    def has_room(self, tag: str, member_id: int) -> bool:
        """Whether this member's vote would be one of the `overlap`, rather than an extra one."""
        return len(self.takers(tag) - {member_id}) < self.overlap

    def ungraded(self, tags: Iterable[str], member_id: int) -> list[str]:
        return [
            tag
            for tag in tags
            if member_id not in self.votes[tag] and (tag, member_id) not in self.uncounted
        ]

    def vacancies(self) -> dict[str, set[int]]:
        """The tags that one more person should be given, each with its takers."""
        if not self.has_image:
            return {}
        taken = {tag: self.takers(tag) for tag in self.asked() if self.missing(tag)}
        return {tag: members for tag, members in taken.items() if len(members) < self.overlap}

    def offer(self, member_id: int) -> list[str]:
        """The tags that this member should be given now."""
        if member_id in self.declined or member_id in self.held:
            return []
        return [tag for tag, members in self.vacancies().items() if member_id not in members]

    def derived(self) -> dict[str, object]:
        asked, vacancies = self.asked(), self.vacancies()
        spent = (
            set.intersection(*vacancies.values()) | self.declined | set(self.held)
            if vacancies
            else set()
        )
        earlier = self.visitors - spent if vacancies else set()
        missing = [self.missing(tag) for tag in asked]
        return {
            "stale": False,
            "wanted": bool(vacancies),
            "spent": member_list(spent),
            "earlier": member_list(earlier),
            "reserved": bool(earlier),
            "topic_code": topic_code(self.topic),
            "asked": len(asked),
            "judged": sum(1 for tag in asked if self.votes[tag] or tag in self.adjudicated),
            "complete": missing.count(0),
            "disputed": len(self.disputes()),
            "votes_missing": sum(missing),
        }

    def disputes(self) -> list[str]:
        return [
            tag
            for tag in self.pool
            if len(self.votes[tag]) > 1 and self.outcome(tag) is Outcome.DISPUTED
        ]


def member_list(member_ids: Iterable[int]) -> str:
    """`,3,17,`: a form in which both databases can look for `member_list([17])`."""
    listed = "".join(f"{member_id}," for member_id in sorted(member_ids))
    return listed and f",{listed}"


def topic_code(topic: str) -> int:
    return int.from_bytes(hashlib.sha256(topic.encode()).digest()[:7]) if topic else 0


def load(study: Study, photo_ids: Sequence[int]) -> dict[int, Workload]:
    """The workloads of those of the photos, at most `BATCH`, that have a pool."""
    if not photo_ids:
        return {}
    among = f"photo_id IN {marks(photo_ids)}"
    loads = {
        photo_id: Workload(
            photo_id,
            json.loads(tags),
            rankings and json.loads(rankings),
            overlap,
            bool(image),
            topic,
        )
        for photo_id, tags, rankings, overlap, image, topic in select(
            f"SELECT photo_id, o.tags, {'rankings' if study.economy else 'NULL'}, overlap,"
            " image <> '' OR image_url <> '', topic"
            f" FROM judging_photopool o JOIN judging_photo p ON p.id = photo_id WHERE {among}",
            photo_ids,
        )
    }
    for photo_id, member_id, tag, grade, imported, excluded in select(
        "SELECT photo_id, member_id, tag, grade, imported, excluded"
        f" FROM judging_judgment JOIN judging_member m ON m.id = member_id WHERE {among}",
        photo_ids,
    ):
        if (work := loads.get(photo_id)) and excluded:
            work.uncounted.add((tag, member_id))
        elif work:
            work.votes[tag][member_id] = grade
            if not imported:
                work.visitors.add(member_id)
    for photo_id, tag, grade in select(
        f"SELECT photo_id, tag, grade FROM judging_adjudication WHERE {among}", photo_ids
    ):
        if work := loads.get(photo_id):
            work.adjudicated[tag] = grade
    load_claims(loads)
    return loads


def load_claims(loads: dict[int, Workload]) -> None:
    """Read anew who holds the photos, and who has declined them."""
    if not loads:
        return
    for work in loads.values():
        work.held.clear()
        work.declined.clear()
    for photo_id, member_id, state, tags in select(
        "SELECT photo_id, member_id, state, tags FROM judging_assignment WHERE photo_id IN "
        f"{marks(list(loads))} AND state IN ('held', 'passed', 'broken')",
        list(loads),
    ):
        if state == Assignment.State.HELD:
            loads[photo_id].held[member_id].update(json.loads(tags))
        else:
            loads[photo_id].declined.add(member_id)


def store(loads: Iterable[Workload]) -> None:
    rows = [{**work.derived(), "photo_id": work.photo_id} for work in loads]
    if rows:
        changes = ", ".join(f"{column} = %s" for column in list(rows[0])[:-1])
        with connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE judging_photopool SET {changes} WHERE photo_id = %s",
                [list(row.values()) for row in rows],  # type: ignore[arg-type]
            )


def refresh(study: Study, photo_ids: Iterable[int]) -> None:
    """Derive the queue's columns anew for a few photos."""
    for batch in batches(photo_ids, BATCH):
        store(load(study, batch).values())


def mark_stale(pools: QuerySet[PhotoPool], **changes: object) -> None:
    """For a change to many photos, followed by `settle`.

    Till then each looks open to anyone, and a claim checks it.
    """
    pools.update(**STALE, **changes)


def mark_photos_stale(photo_ids: Iterable[int]) -> None:
    for batch in batches(photo_ids, 900):
        mark_stale(PhotoPool.objects.filter(pk__in=batch))


def refresh_stale(study: Study) -> int:
    """Refresh the first batch of stale photos in the queue's order, and return their number."""
    photo_ids = list(
        study.pools.filter(stale=True).order_by("position").values_list("pk", flat=True)[:BATCH]
    )
    refresh(study, photo_ids)
    return len(photo_ids)


def settle(study: Study, progress: Progress = silent) -> None:
    """Refresh every stale photo, in transactions short enough for judging to go on between them."""
    done, total = 0, study.pools.filter(stale=True).count()
    while done < total:
        started = time.monotonic()
        with writing(study) as current:
            count = refresh_stale(current)
        if count < BATCH:
            return
        done += count
        progress("Updating the queue", done, total)
        if connection.vendor == "sqlite":
            # Another process finds SQLite free only by polling.
            time.sleep((time.monotonic() - started) / 2)
