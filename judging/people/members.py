"""A study's members: inviting them, their roles and topics, leaving them out and removing them."""

from collections.abc import Sequence
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from judging.db.transactions import writing
from judging.models import Account, Member, Role, Study
from judging.models.tokens import hash_token, new_token
from judging.people.names import MAX_NAME, valid_name
from judging.people.options import Invitation, MemberChange
from judging.people.topics import known_topics, may_choose_topics
from judging.queue import workload
from judging.queue.claims import drop_lost_claims, lapse
from scoring.errors import InputError, quoted


def invite(
    *, study: Study, invitation: Invitation, only_new: bool = False
) -> list[tuple[Member, str]]:
    """Give each name a new link. Returns the members, each with the path of their link.

    A link cannot be shown again. A known name keeps its judgments, and its role and topics unless
    these are given; its earlier link stops working. `only_new` refuses a name that has access.
    """
    invited = []
    expiry = timezone.now() + timedelta(days=invitation.days) if invitation.days else None
    with writing(study) as study:
        topics = None if invitation.topics is None else known_topics(study, invitation.topics)
        for name in dict.fromkeys(map(valid_name, invitation.names)):
            member, token = study.members.get_or_create(name=name)[0], new_token()
            if only_new and member.has_access:
                raise InputError(
                    f"{quoted(name)} is in the study already, so nobody was invited. "
                    "Use another name, or make a new link on that person’s page."
                )
            member.removed = False
            member.link_hash, member.link_expires_at = hash_token(token), expiry
            _save(member, role=invitation.role, topics=topics)
            invited.append((member, reverse("invitation", args=[token])))
    return invited


def admit_admin(*, study: Study, account: Account) -> Member:
    """Make an account with a password an admin of the study."""
    with writing(study) as study:
        member = study.members.filter(account=account).first()
        if member is None:
            name = free_name(study, account.username[: MAX_NAME - 10])
            member = Member(study=study, account=account, name=name, joined_at=timezone.now())
        _save(member, role=Role.ADMIN)
        return member


def update_member(*, member: Member, change: MemberChange) -> Member:
    """Leaving someone out keeps their judgments, and asks others for those tags."""
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        was_excluded = member.excluded
        if change.excluded is not None:
            member.excluded = change.excluded
        topics = None if change.topics is None else known_topics(study, change.topics)
        _save(member, role=change.role, topics=topics)
        if member.excluded != was_excluded:
            graded = member.judgment_set.values("photo")
            workload.mark_stale(study.pools.filter(photo__in=graded))
    workload.settle(study)
    return member


def choose_topics(*, member: Member, topics: Sequence[str]) -> None:
    """An assessor's own choice, where the study allows it and the admin has set none."""
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        if not may_choose_topics(member):
            raise InputError("The study’s admin sets your topics.")
        member.topics, member.chose_topics = known_topics(study, topics), True
        _save(member)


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


def _save(member: Member, *, role: str | None = None, topics: list[str] | None = None) -> None:
    """Store the member, with the role and topics that are given."""
    if role is not None and role != member.role:
        _keep_an_admin(member)
        member.role = role
        if role != Role.ASSESSOR:
            member.unblinded = True
    if topics is not None and topics != member.topics:
        member.topics, member.chose_topics = topics, False
    member.save()
    drop_lost_claims(member)


def free_name(study: Study, wanted: str) -> str:
    taken = set(study.members.values_list("name", flat=True))
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted} ({number})"
    return name


def _keep_an_admin(leaving: Member) -> None:
    admins = leaving.study.members.filter(role=Role.ADMIN, account__isnull=False)
    if leaving.pk and list(admins.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(
            f"{quoted(leaving.name)} is the study’s only admin. Make someone else an admin first."
        )
