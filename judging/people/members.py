"""A study's members: inviting them, their roles and topics, leaving them out and removing them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone

from judging.db.changes import changing
from judging.db.seen import fingerprint, own_edits, require_seen
from judging.db.transactions import writing
from judging.models import Account, Member, Place, Role, Study
from judging.models.tokens import hash_token, new_token
from judging.people.names import MAX_NAME, valid_name
from judging.people.options import Invitation, MemberChange
from judging.people.topics import known_topics, may_choose_topics
from judging.queue import workload
from judging.queue.claims import drop_lost_claims, lapse
from judging.queue.places import end_places
from scoring.errors import InputError, quoted

#: Makes the token of a member's link, given their handle.
TokenFor = Callable[[str], str]


def invite(
    *,
    study: Study,
    invitation: Invitation,
    only_new: bool = False,
    token_for: TokenFor | None = None,
) -> list[tuple[Member, str]]:
    """Give each name a new link. Returns the members, each with the path of their link.

    A link is not stored. A known name keeps its judgments, and its role and topics unless these are
    given; its earlier link stops working. `only_new` is for names that are meant as newcomers.
    """
    invited = []
    expiry = timezone.now() + timedelta(days=invitation.days) if invitation.days else None
    with writing(study) as study:
        topics = None if invitation.topics is None else known_topics(study, invitation.topics)
        names = list(dict.fromkeys(map(valid_name, invitation.names)))
        _refuse_lookalikes(study, names)
        for name in names:
            member = study.members.get_or_create(name=name)[0]
            _spare_worker(member, "comes in through its link, with their return key")
            if only_new and member.has_access:
                raise InputError(
                    f"{quoted(name)} is in the study already, so nobody was invited. "
                    "Use another name, or make a new link on that person’s page."
                )
            _spare_site_admin(member, "needs no link")
            if (only_new or member.removed) and not invitation.same_person:
                way_back = "make a new link on their page" if only_new else "add --same-person"
                _start_afresh(member, way_back)
            token = token_for(member.handle) if token_for else new_token()
            member.removed = member.link_revoked = False
            member.link_hash, member.link_expires_at = hash_token(token), expiry
            _save(member, role=invitation.role, topics=topics)
            invited.append((member, reverse("invitation", args=[token])))
    return invited


def _refuse_lookalikes(study: Study, names: Sequence[str]) -> None:
    """A new name must differ from every other by more than its capitals."""
    known = set(study.members.values_list("name", flat=True))
    spellings = {name.casefold(): name for name in known}
    for name in names:
        if name not in known and (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"{quoted(name)} and {quoted(other)} differ only in their capitals, so nobody was "
                f"invited. Give a new person another name, or write {quoted(other)} for that one."
            )


def _start_afresh(member: Member, way_back: str) -> None:
    """Give the name to a newcomer, who must inherit neither work nor rights with it."""
    if member.gradechange_set.exists() or member.runs.exists():
        who = "was removed" if member.removed else "has no link now"
        raise InputError(
            f"{quoted(member.name)} is the name of someone who {who}, and whose work is in the "
            "study. Nobody was invited. Give a new person another name. "
            f"For the same person, {way_back}."
        )
    member.role, member.topics, member.chose_topics = Role.ASSESSOR, [], False
    member.excluded, member.joined_at = False, None


def renew_link(
    *,
    member: Member,
    days: int | None = None,
    seen: str | None = None,
    token_for: TokenFor | None = None,
) -> tuple[Member, str]:
    """`invite`, for this very person, whom it brings back if they were removed."""
    with writing(member.study_id) as study:
        member = _with_access_as_seen(study, member, seen)
        invitation = Invitation(names=[member.name], days=days, same_person=True)
        return invite(study=study, invitation=invitation, token_for=token_for)[0]


def access_fingerprint(member: Member) -> str:
    """The `seen` of a page that offers to change the member's access."""
    return fingerprint(member.link_hash, member.removed, member.has_password)


def _with_access_as_seen(study: Study, member: Member, seen: str | None) -> Member:
    member = study.members.get(pk=member.pk)
    require_seen(seen, access_fingerprint(member), f"The access of {quoted(member.name)}")
    return member


def admit_admin(*, study: Study, account: Account) -> Member:
    """Make an account with a password an admin of the study."""
    with writing(study) as study:
        member = study.members.filter(account=account).first()
        if member is None:
            name = free_name(study, account.username[: MAX_NAME - 10])
            member = Member(study=study, account=account, name=name, joined_at=timezone.now())
        _save(member, role=Role.ADMIN)
        return member


def update_member(
    *,
    member: Member,
    change: MemberChange,
    seen: Mapping[str, Any] | None = None,
    doubts: Sequence[str] = (),
) -> Member:
    """Leaving someone out keeps their judgments, and asks others for those tags.

    `doubts` are a worker's flags, which reports then give as the reasons.
    """
    with changing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        was_excluded = member.excluded
        if change.excluded is not None:
            member.excluded = change.excluded
        if member.excluded != was_excluded:
            member.left_out_for = list(doubts) if member.excluded else None
        if member.excluded:
            end_places(study, member.places.all(), Place.Ending.LEFT_OUT)
        topics = None if change.topics is None else known_topics(study, change.topics)
        wanted = {"role": change.role, "topics": topics}
        given = {name: value for name, value in wanted.items() if value is not None}
        _save(member, **own_edits(member, given, seen))
        if member.excluded != was_excluded:
            graded = Exists(member.judgment_set.filter(photo=OuterRef("pk")))
            workload.refresh_later(study, study.pools.filter(graded))
    return member


def choose_topics(*, member: Member, topics: Sequence[str]) -> None:
    """An assessor's own choice, where the study allows it and the admin has set none."""
    with writing(member.study_id) as study:
        member = study.members.get(pk=member.pk)
        if not may_choose_topics(member):
            raise InputError("The study’s admin sets your topics.")
        member.topics, member.chose_topics = known_topics(study, topics), True
        _save(member)


def revoke_link(*, member: Member, seen: str | None = None) -> None:
    """End the member's link, and sign out every browser that came in through it."""
    with writing(member.study_id) as study:
        member = _with_access_as_seen(study, member, seen)
        member.link_revoked |= bool(member.link_hash)
        end_access(study, member, even_with_password=False)


def remove_member(*, member: Member, seen: str | None = None) -> None:
    """End all of a person's access to the study. Their judgments stay, and go on counting."""
    with writing(member.study_id) as study:
        member = _with_access_as_seen(study, member, seen)
        _spare_site_admin(member, "cannot be removed")
        member.removed = True
        end_access(study, member, even_with_password=True)


def let_admins_replace(study: Study) -> None:
    """Before a study is deleted, since it may be all that lets its admins create another."""
    admins = Account.objects.filter(memberships__study=study, memberships__role=Role.ADMIN)
    admins.exclude(password__startswith="!").update(may_replace_study=True)


def _spare_site_admin(member: Member, consequence: str) -> None:
    if member.is_site_admin:
        raise InputError(
            f"{quoted(member.name)} is a site admin, and so an admin of every study, "
            f"who {consequence}. Nothing was changed."
        )


def _spare_worker(member: Member, consequence: str) -> None:
    if member.place_id:
        raise InputError(
            f"{quoted(member.name)} is a worker from a call, who {consequence}. "
            "Nothing was changed."
        )


def end_access(study: Study, member: Member, *, even_with_password: bool) -> None:
    """Needs `writing`."""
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
        _spare_worker(member, "can have no other role")
        if role != Role.ADMIN:
            _spare_site_admin(member, "can have no other role")
        _keep_an_admin(member)
        member.role = role
        if role != Role.ASSESSOR:
            member.unblinded = True
    if topics is not None and topics != member.topics:
        member.topics, member.chose_topics = topics, False
    member.save()
    drop_lost_claims(member)


def free_name(study: Study, wanted: str) -> str:
    taken = {name.casefold() for name in study.members.values_list("name", flat=True)}
    name, number = wanted, 1
    while name.casefold() in taken:
        number += 1
        name = f"{wanted} ({number})"
    return name


def _keep_an_admin(leaving: Member) -> None:
    admins = leaving.study.members.filter(role=Role.ADMIN, account__isnull=False)
    if leaving.pk and list(admins.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(
            f"{quoted(leaving.name)} is the study’s only admin. Make someone else an admin first."
        )
