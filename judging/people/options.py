"""The options of inviting people and of changing a member."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass

from scoring.support.options import Options, option

ROLES = {
    "assessor": "Assessor: judges, and sees nothing else",
    "researcher": "Researcher: adds runs, reads reports, exports",
    "admin": "Admin: everything in this study",
}


@dataclass(frozen=True, kw_only=True)
class RoleAndTopics(Options):
    """What is None stays as it is."""

    role: str | None = option(None, "Someone new is an assessor by default.", choices=ROLES)
    topics: Sequence[str] | None = option(
        None, "With none given, they know all topics.", label="Topics that they know"
    )


@dataclass(frozen=True, kw_only=True)
class MemberChange(RoleAndTopics):
    excluded: bool | None = option(None, "Leave their grades out of the results. None is lost.")


@dataclass(frozen=True, kw_only=True)
class Invitation(RoleAndTopics):
    names: Sequence[str] = option(
        MISSING,
        "Tagpool sends no mail: you get a link for each, to pass on.",
        filled=True,
        longest=500,
    )
    days: int | None = option(
        None,
        "How many days the link lasts. By default it does not expire.",
        label="Days until the link expires",
        least=1,
        most=3650,
    )
    same_person: bool = option(
        False,
        "A name is that of someone who has worked in the study before, and means that person. "
        "They get their grades and runs back.",
    )
