"""What each photo still needs, and from whom.

The derived columns of `PhotoPool` are the answers of `Workload`,
kept so that they can be searched. Every function that writes needs the study's `writing` or
`grading` transaction, and one that works `later` needs `changing`.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db.models import QuerySet

from judging.db.bulk import batches, execute, marks, select
from judging.db.changes import STEP_ROWS, later, steps
from judging.models import Assignment, PhotoPool, Study
from judging.models.studies import has_image
from judging.queue.votes import load_votes
from scoring.core.votes import PhotoVotes

BATCH = 250
#: The derived columns of a pool that is offered to nobody until it has been refreshed.
STALE: dict[str, Any] = {
    "stale": True,
    "wanted": False,
    "spent": "",
    "earlier": "",
    "reserved": False,
    "spent_code": 0,
    **dict.fromkeys(["topic_code", "asked", "judged", "complete", "disputed", "votes_missing"], 0),
}


@dataclass(slots=True, kw_only=True)
class Workload(PhotoVotes):
    """A photo's votes, and who holds it. Members are given by their primary keys."""

    photo_id: int
    has_image: bool
    topic: str
    #: By member: the tags of their live claims.
    held: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: Members who passed the photo on or could not load it, and workers who have finished it: they
    #: get a photo only once, since each counts towards their quota.
    declined: set[int] = field(default_factory=set)

    def takers(self, tag: str) -> set[int]:
        """The members who have voted on the tag or hold it."""
        voters = {vote.member_id for vote in self.votes.get(tag, ())}
        return voters.union(member for member, tags in self.held.items() if tag in tags)

    def has_room(self, tag: str, member_id: int) -> bool:
        """Whether this member's vote would be one of the `overlap`, rather than an extra one."""
        return len(self.takers(tag) - {member_id}) < self.overlap

    def ungraded(self, tags: Iterable[str], member_id: int) -> list[str]:
        """Those of the tags for which the member has given no grade, counted or not."""
        graded = {tag for tag, vote in self.uncounted if vote.member_id == member_id}
        for tag, votes in self.votes.items():
            graded.update(tag for vote in votes if vote.member_id == member_id)
        return [tag for tag in tags if tag not in graded]

    def vacancies(self) -> dict[str, set[int]]:
        """The tags that one more person should be given, each with its takers."""
        if not self.has_image:
            return {}
        taken = {tag: self.takers(tag) for tag in self.asked_of_pool() if self.votes_missing(tag)}
        return {tag: members for tag, members in taken.items() if len(members) < self.overlap}

    def offer(self, member_id: int) -> list[str]:
        """The tags that this member should be given now."""
        if member_id in self.declined or member_id in self.held:
            return []
        return [tag for tag, members in self.vacancies().items() if member_id not in members]

    def derived(self) -> dict[str, object]:
        """The derived columns of `PhotoPool`."""
        asked, vacancies = self.asked_of_pool(), self.vacancies()
        spent: set[int] = set()
        earlier: set[int] = set()
        if vacancies:
            spent = set.intersection(*vacancies.values()).union(self.declined, self.held)
            votes = chain.from_iterable(self.votes.values())
            earlier = {vote.member_id for vote in votes if not vote.imported} - spent
        missing = [self.votes_missing(tag) for tag in asked]
        return {
            "stale": False,
            "wanted": bool(vacancies),
            "spent": member_list(spent),
            "earlier": member_list(earlier),
            "reserved": bool(earlier),
            "spent_code": text_code(member_list(spent)),
            "topic_code": text_code(self.topic),
            "asked": len(asked),
            "judged": sum(map(self.is_judged, asked)),
            "complete": missing.count(0),
            "disputed": len(self.open_disputes()),
            "votes_missing": sum(missing),
        }


def member_list(member_ids: Iterable[int]) -> str:
    """`,3,17,`: a form in which both databases can look for `member_list([17])`."""
    listed = ",".join(map(str, sorted(member_ids)))
    return f",{listed}," if listed else ""


def text_code(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7]) if text else 0


def load(study: Study, photo_ids: Sequence[int]) -> dict[int, Workload]:
    """The workloads of those of the photos, at most `BATCH`, that have a pool."""
    if not photo_ids:
        return {}
    rows = select(
        "SELECT photo_id, o.tags, retired, rankings, overlap, draw, image, image_url, topic"
        " FROM judging_photopool o JOIN judging_photo p ON p.id = photo_id"
        f" WHERE photo_id IN {marks(photo_ids)}",
        photo_ids,
    )
    loads = {
        photo_id: Workload(
            photo_id=photo_id,
            pool=json.loads(tags),
            retired=json.loads(retired),
            pool_rankings=json.loads(rankings) if study.economy else None,
            drawn=(json.loads(draw)["drawn"] if draw else ()) if study.budget else None,
            overlap=overlap,
            has_image=has_image(image, image_url),
            topic=topic,
        )
        for photo_id, tags, retired, rankings, overlap, draw, image, image_url, topic in rows
    }
    load_votes(loads)
    load_claims(loads)
    return loads


def load_one(study: Study, photo_id: int) -> Workload:
    return load(study, [photo_id])[photo_id]


def load_claims(loads: dict[int, Workload]) -> None:
    """Read anew who holds the photos, and who has declined them."""
    if not loads:
        return
    for work in loads.values():
        work.held.clear()
        work.declined.clear()
    for photo_id, member_id, state, tags, checks in select(
        "SELECT photo_id, member_id, state, tags, checks FROM judging_assignment"
        f" WHERE photo_id IN {marks(list(loads))} AND state != 'lapsed'"
        " AND (state != 'done' OR place_id IS NOT NULL)",
        list(loads),
    ):
        if state == Assignment.State.HELD:
            voting = set(json.loads(tags)).difference(json.loads(checks) if checks else ())
            loads[photo_id].held[member_id].update(voting)
        else:
            loads[photo_id].declined.add(member_id)


def store(loads: Iterable[Workload]) -> None:
    for work in loads:
        columns = work.derived()
        changes = ", ".join(f"{column} = %s" for column in columns)
        execute(
            f"UPDATE judging_photopool SET {changes} WHERE photo_id = %s",
            [*columns.values(), work.photo_id],
        )


def refresh(study: Study, photo_ids: Iterable[int]) -> None:
    """Derive the queue's columns anew for a few photos."""
    for batch in batches(photo_ids, BATCH):
        store(load(study, batch).values())


def photos_per_step(study: Study) -> int:
    """So many photos have about as many votes as one step can read or delete."""
    most_votes = study.depth * max(study.runs.count(), 1) * study.overlap
    return max(1, min(BATCH, 4 * STEP_ROWS // most_votes))


def refresh_later(study: Study, pools: QuerySet[PhotoPool]) -> None:
    """In the queue's order, so that the photos given out meanwhile are still a fair sample."""
    photo_ids = pools.order_by("position").values_list("pk", flat=True)
    later(study, steps(refresh, photo_ids, photos_per_step(study)))


def refresh_stale_later(study: Study) -> None:
    refresh_later(study, study.pools.filter(stale=True))
