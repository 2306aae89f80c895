"""A study's members: inviting them, their roles and topics, leaving them out and removing them."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import count

from django.urls import reverse
from django.utils import timezone

from judging.db.transactions import writing
from judging.models import Account, Member, Role, Study
from judging.models.tokens import hash_token, new_token
from judging.people.names import MAX_NAME, valid_name
from judging.people.topics import known_topics, may_choose_topics
from judging.queue import workload
from judging.queue.claims import in_topics, lapse
from scoring.errors import InputError, quoted

MAX_LINK_DAYS = 3650


def invite(
    *,
    study: Study,
    names: Sequence[str],
    role: str | None = None,
    topics: Sequence[str] | None = None,
    days: int | None = None,
    only_new: bool = False,
) -> list[tuple[Member, str]]:
    """Give each name a new link, and return the members with their links' paths, which cannot be
    shown again.

    A new name becomes an assessor unless `role` says otherwise. A known name keeps its judgments,
    and its role and topics unless these are given; its earlier link stops working. `only_new`
    refuses a name that has access already.
    """
    if days is not None and not 1 <= days <= MAX_LINK_DAYS:
        raise InputError(f"A link can last 1 to {MAX_LINK_DAYS:,} days, not {days}.")
    invited = []
    with writing(study) as study:
        topics = None if topics is None else known_topics(study, topics)
        for name in dict.fromkeys(map(valid_name, names)):
            member, token = study.members.get_or_create(name=name)[0], new_token()
            if only_new and member.has_access:
                raise InputError(
                    f"{quoted(name)} is in the study already, so nobody was invited. "
                    "Use another name, or make a new link on that person’s page."
                )
            _set_role_and_topics(member, role, topics)
            member.removed, member.link_hash = False, hash_token(token)
            member.link_expires_at = timezone.now() + timedelta(days=days) if days else None
            member.save()
            invited.append((member, reverse("invitation", args=[token])))
    return invited


def admit_admin(*, study: Study, account: Account) -> Member:
    """Make an account with a password an admin of the study."""
    with writing(study) as study:
        member = study.members.filter(account=account).first()
        if member is None:
            base, taken = (
                account.username[: MAX_NAME - 10],
                set(study.members.values_list("name", flat=True)),
            )
            name = next(
                n for n in (f"{base} ({i})" if i > 1 else base for i in count(1)) if n not in taken
            )
            member = Member(study=study, account=account, name=name, joined_at=timezone.now())
        _set_role_and_topics(member, Role.ADMIN, None)
        member.save()
        return member


def update_member(
    *,
    member: Member,
    role: str | None = None,
    topics: Sequence[str] | None = None,
    excluded: bool | None = None,
) -> Member:
    """Change what is given.

    Leaving someone out keeps their judgments, and asks others for those tags.
    """
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        _set_role_and_topics(member, role, None if topics is None else known_topics(study, topics))
        recount = excluded is not None and excluded != member.excluded
        member.excluded ^= recount
        member.save()
        if member.excluded:
            lapse(study, member.assignments.all())
        if recount:
            workload.mark_stale(study.pools.filter(photo__in=member.judgment_set.values("photo")))
    workload.settle(study)
    return member


def choose_topics(*, member: Member, topics: Sequence[str]) -> None:
    """An assessor's own choice, where the study allows it and the admin has set none."""
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        if not may_choose_topics(member):
            raise InputError("The study’s admin sets your topics.")
        member.topics, member.chose_topics = known_topics(study, topics), True
        member.save()
        _drop_other_topics(member)


def revoke_link(*, member: Member) -> None:
    """End the member's link, and sign out every browser that came in through it."""
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        _end_access(study, member, even_with_password=False)


def remove_member(*, member: Member) -> None:
    """End all of a person's access to the study. Their judgments stay, and go on counting."""
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        member.removed = True
        _end_access(study, member, even_with_password=True)


def _end_access(study: Study, member: Member, *, even_with_password: bool) -> None:
    account = member.account
    link_only = account is not None and not account.has_usable_password()
    if link_only or even_with_password or account is None:
        _keep_an_admin(member)
        member.account = None
        lapse(study, member.assignments.all())
    member.link_hash, member.link_expires_at = "", None
    member.save()
    if account and link_only:
        account.delete()


def _set_role_and_topics(member: Member, role: str | None, topics: Sequence[str] | None) -> None:
    if role is not None and role != member.role:
        if role not in Role.values:
            raise InputError(f"{quoted(role)} is not a role. Use assessor, researcher or admin.")
        _keep_an_admin(member)
        member.role = role
        member.unblinded |= role != Role.ASSESSOR
        if role == Role.RESEARCHER:
            lapse(member.study, member.assignments.all())
    if topics is not None and topics != member.topics:
        member.topics, member.chose_topics = list(topics), False
        _drop_other_topics(member)


def _drop_other_topics(member: Member) -> None:
    if member.topics:
        lapse(member.study, member.assignments.exclude(in_topics(member.topics)))


def _keep_an_admin(leaving: Member) -> None:
    admins = leaving.study.members.filter(role=Role.ADMIN, account__isnull=False)
    if leaving.pk and list(admins.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(
            f"{quoted(leaving.name)} is the study’s only admin. Make someone else an admin first."
        )
