"""Reading stored votes. `scoring.core.votes.PhotoVotes` says which of them count."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from judging.db.bulk import MAX_PARAMETERS, batches, marks, select
from judging.db.transactions import reading
from judging.models import Adjudication, Judgment, Photo, PhotoPool, Study
from scoring.core.grades import Grade
from scoring.core.votes import PhotoVotes, Vote


def counted_votes(photos: Iterable[Photo]) -> Iterator[tuple[str, PhotoVotes]]:
    """The id and the votes of each of the photos that has a pool, read as they are asked for."""
    pools = PhotoPool.objects.filter(photo__in=photos).order_by("pk")
    rows = pools.values_list("pk", "photo__key", "tags", "retired", "overlap")
    for batch in batches(rows, MAX_PARAMETERS):
        found = {
            pk: PhotoVotes(pool=tags, retired=retired, overlap=overlap)
            for pk, _, tags, retired, overlap in batch
        }
        load_votes(found)
        yield from ((key, found[pk]) for pk, key, *_ in batch)


def stored_pools(study: Study) -> defaultdict[int, PhotoVotes]:
    """By the photo's primary key, without votes. It is empty for a photo that has none."""
    pools: defaultdict[int, PhotoVotes] = defaultdict(PhotoVotes)
    # Outside a transaction the cursor would belong to the session, which PgBouncer may change.
    with reading():
        for pk, tags, retired in study.pools.values_list("pk", "tags", "retired").iterator():
            pools[pk] = PhotoVotes(pool=list(map(sys.intern, tags)), retired=retired)
    return pools


def load_votes(photos: Mapping[int, PhotoVotes]) -> None:
    """Count the stored votes and adjudications of photos, given by primary key."""
    for batch in batches(photos, MAX_PARAMETERS):
        for model in (Judgment, Adjudication):
            rows = select(
                "SELECT photo_id, tag, name, grade, imported, simulated, excluded, member_id"
                f" FROM {model._meta.db_table} JOIN judging_member m ON m.id = member_id"
                f" WHERE photo_id IN {marks(batch)} ORDER BY photo_id, member_id",
                batch,
            )
            for row in rows:
                tag, vote = sys.intern(row[1]), _vote(*row[2:])
                photos[row[0]].count(tag, vote, adjudication=model is Adjudication)


# Equal votes are then one object, as equal tags are, which saves most of a large study's memory.
@lru_cache(maxsize=10_000)
def _vote(
    name: str, grade: str, imported: int, simulated: int, excluded: int, member_id: int
) -> Vote:
    return Vote(name, Grade(grade), bool(imported), bool(simulated), bool(excluded), member_id)
