"""Coming in through a call's link: for the first time, and again."""

import re
import secrets
import unicodedata
from collections.abc import Iterable

from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from judging.crowd.calls import PLAIN_CHARACTERS
from judging.crowd.practice import practice_photos
from judging.db.seen import fingerprint, require_seen
from judging.db.transactions import grading
from judging.models import Account, Call, Member, Place, Study, Worker
from judging.models.crowd import MAX_WORKER_ID
from judging.people.accounts import passwordless_account
from judging.queue.claims import lapse
from judging.queue.order import first_in_queue
from judging.queue.places import NoEntry, load_place, no_entry
from scoring.core.tags import clean
from scoring.errors import InputError

STORED = (
    "The study stores your id, your grades with the time that each took, and when you agreed to "
    "this text. Only its admins see your id. Some tags may have a known answer, to check that the "
    "work is done with care."
)
RETURN_KEY = rf"[{PLAIN_CHARACTERS}]{{4}}(-[{PLAIN_CHARACTERS}]{{4}}){{2}}"
#: What a template or a script leaves where it had no id, without the punctuation around it.
_NO_IDS = {"prolific_pid", "workerid", "assignment_id_not_available", "undefined", "null"}


class Shut(InputError):
    """The call takes nobody new, or not this worker."""

    def __init__(self, reason: NoEntry) -> None:
        super().__init__(reason.value)
        self.reason = reason


class KeyNeeded(InputError):
    """The id is a worker's, and nothing shows that this visitor is that worker."""


def given_id(call: Call, values: Iterable[str]) -> str:
    """The first of the values that is an id, and no unfilled placeholder. Empty if none is."""
    for value in map(clean, values):
        bare = re.sub(r"^\W+|\W+$", "", value).casefold()
        is_name = bare in _NO_IDS or bare == call.id_parameter.casefold()
        is_unfilled = is_name or re.fullmatch(r"\$?\{.*\}", value)
        if value and not is_unfilled and value.isprintable() and len(value) <= MAX_WORKER_ID:
            return value
    return ""


def find_worker(study: Study, platform_id: str) -> Worker | None:
    workers = study.workers.select_related("member__account")
    return workers.filter(folded_id=_folded(platform_id)).first() if platform_id else None


def _folded(platform_id: str) -> str:
    """People type their id in either case, and on some keyboards at full width."""
    return unicodedata.normalize("NFKC", platform_id).casefold()


def new_key(browser: str, platform_id: str) -> str:
    """The same each time that a browser, known by a random secret, is shown the consent page.

    With 59 bits it cannot be guessed, however often one tries.
    """
    digest = salted_hmac(__name__, f"{browser} {_folded(platform_id)}", algorithm="sha256").digest()
    key = "".join(PLAIN_CHARACTERS[byte % len(PLAIN_CHARACTERS)] for byte in digest)
    return f"{key[:4]}-{key[4:8]}-{key[8:12]}"


def terms(call: Call) -> str:
    return f"{STORED}\n\n{call.consent}"


def terms_fingerprint(call: Call) -> str:
    return fingerprint(terms(call))


def why_shut(study: Study, call: Call, worker: Worker | None) -> NoEntry | None:
    """Someone who could be given no photo would get the code for nothing."""
    if reason := no_entry(study, call):
        return reason
    if worker is None:
        return None
    has_work = study.will_draw_more or first_in_queue(worker.member)
    return None if worker.member.may_hold_claims and has_work else NoEntry.NO_WORK


def place_to_go_to(call: Call, member: Member) -> Place | None:
    """Theirs in this call, or else one in another call that they must finish first."""
    return member.places.filter(call=call).first() or unfinished_place(member)


def unfinished_place(member: Member) -> Place | None:
    place = load_place(member.place_id)
    return place if place and not (place.earned or place.is_abandoned) else None


def join(
    *,
    call: Call,
    platform_id: str,
    return_key: str = "",
    account: Account | None = None,
    seen: str | None = None,
) -> Place:
    """Take a place, having agreed to the call's terms. Repeating it gives the same place.

    A new worker keeps `return_key` as theirs. A known one needs theirs, or their `account`.
    """
    with grading(call.study_id) as study:
        call, worker = study.calls.get(pk=call.pk), find_worker(study, platform_id)
        if worker and not (account and worker.member.account == account):
            worker.member = come_back(study=study, platform_id=platform_id, return_key=return_key)
        if worker and (place := place_to_go_to(call, worker.member)):
            return place
        if reason := why_shut(study, call, worker):
            raise Shut(reason)
        require_seen(seen, terms_fingerprint(call), "The text")
        has_practised = worker and worker.member.places.filter(practice=[]).exists()
        member = worker.member if worker else _add_worker(study, platform_id, return_key)
        return give_place(call, member, practise=not has_practised)


def come_back(*, study: Study, platform_id: str, return_key: str) -> Member:
    """The worker's member, with the account to sign in to."""
    with grading(study) as study:
        worker = find_worker(study, platform_id)
        if not worker or not constant_time_compare(_bare(return_key), _bare(worker.return_key)):
            raise KeyNeeded("That is not the return key of this id. Check it, and try again.")
        member = worker.member
        if member.removed:
            raise KeyNeeded("The study’s admin has ended your access.")
        if member.account is None:
            member.account = passwordless_account()
            member.save(update_fields=["account"])
        return member


def _bare(key: str) -> str:
    return re.sub(r"\W", "", key).upper()


def _add_worker(study: Study, platform_id: str, return_key: str) -> Member:
    """Everyone but admins knows a worker only by this name."""
    if not re.fullmatch(RETURN_KEY, return_key):
        return_key = new_key(secrets.token_hex(), platform_id)
    name = f"worker-{study.workers.count() + 1}"
    if study.members.filter(name__iexact=name).exists():
        name += f"-{secrets.token_hex(3)}"
    member = study.members.create(
        name=name, account=passwordless_account(), is_worker=True, joined_at=timezone.now()
    )
    study.workers.create(
        member=member,
        platform_id=platform_id,
        folded_id=_folded(platform_id),
        return_key=return_key,
    )
    return member


def give_place(
    call: Call, member: Member, *, practise: bool, tried_by: Member | None = None
) -> Place:
    """Needs `grading`."""
    photos = list(practice_photos(call.study).values_list("pk", flat=True)) if practise else []
    place = call.given_places.create(
        member=member, agreed_text=terms(call), practice=photos, tried_by=tried_by
    )
    move_to(member, place)
    return place


def move_to(member: Member, place: Place) -> None:
    """Make it the place that the member works in. Needs `grading`."""
    if member.place_id:
        lapse(place.call.study, member.assignments.all())
    member.place = place
    member.save(update_fields=["place"])
