"""Which photo an assessor gets next, going by the queue's columns alone."""

from judging.db.bulk import marks, select
from judging.models import Member
from judging.queue.workload import member_list, text_code

# Someone who is far ahead of the second votes has thousands of photos before their next one. So
# the photos are taken in groups with the same `spent`, and only each group's first is looked at.
_FIRST_OF_THE_GROUPS = """
    WITH RECURSIVE firsts(photo_id) AS (
        SELECT (
            SELECT photo_id FROM judging_photopool WHERE {wanted}
            ORDER BY spent_code, position LIMIT 1
        )
        UNION ALL
        SELECT (
            SELECT photo_id FROM judging_photopool WHERE {wanted} AND spent_code > known.spent_code
            ORDER BY spent_code, position LIMIT 1
        )
        FROM firsts JOIN judging_photopool known USING (photo_id)
    )
    SELECT photo_id FROM firsts JOIN judging_photopool USING (photo_id)
    WHERE spent NOT LIKE %s ORDER BY position LIMIT 1
"""
_ANY_RESERVED = (
    "SELECT 1 FROM judging_photopool WHERE study_id = %s AND wanted AND reserved = %s LIMIT 1"
)


def first_in_queue(member: Member) -> int | None:
    """A photo that seems open to the member."""
    this_member, anyone = f"%{member_list([member.pk])}%", "%"
    wanted = "study_id = %s AND wanted AND reserved = %s AND earlier LIKE %s"
    topics = [text_code(topic) for topic in ("", *member.topics)] if member.topics else []
    if topics:
        wanted += f" AND topic_code IN {marks(topics)}"
    query = _FIRST_OF_THE_GROUPS.format(wanted=wanted)

    # A photo with new tags is reserved for those who judged it earlier. So the member's own come
    # first, then photos that are reserved for nobody, and last those reserved for others.
    turns = [(True, this_member), (False, anyone), (True, anyone)]
    if not select(_ANY_RESERVED, [member.study_id, True]):
        turns = [(False, anyone)]
    for reserved, earlier in turns:
        values = [member.study_id, reserved, earlier, *topics]
        for (photo_id,) in select(query, [*values, *values, this_member]):
            return int(photo_id)
    return None
