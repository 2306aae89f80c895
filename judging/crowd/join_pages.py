"""The page behind a call's link, and an admin's trial of it."""

import secrets
from dataclasses import dataclass
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from judging.crowd import joining
from judging.crowd.outlook import estimate
from judging.crowd.practice import practice_photos
from judging.crowd.trial import start_trial
from judging.crowd.work_pages import other_work_first
from judging.models import Account, Call, Member, Place, Role, Worker
from judging.models.crowd import MAX_WORKER_ID
from judging.models.studies import DRAFT_MARK
from judging.people.access import member_for, studies_for
from judging.server.throttling import count_joining
from judging.web.errors import error_page
from scoring.errors import InputError

#: No parameter for an id can start so.
DECLINED, SOMEONE_ELSE = "_declined", "_other"
#: A random secret that lasts until the browser closes. The server keeps no copy.
BROWSER_COOKIE = "tagpool_joining"


@dataclass
class Visit:
    request: HttpRequest
    call: Call
    #: Who the browser is signed in as, if anyone.
    account: Account | None
    #: The id that was given, and its worker if there is one already.
    platform_id: str
    worker: Worker | None

    @property
    def is_recognised(self) -> bool:
        return bool(self.account and self.worker and self.worker.member.account == self.account)

    @property
    def would_sign_out(self) -> bool:
        return self.account is not None and not self.is_recognised

    def page(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        study = self.call.study
        is_admin = self.account and studies_for(self.account, Role.ADMIN).filter(pk=study.pk)
        context |= {"visit": self, "call": self.call, "study": study, "is_admin": bool(is_admin)}
        return render(self.request, f"judging/crowd/{template}.html", context, status=status)


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    calls = Call.objects.select_related("study").exclude(study__slug__startswith=DRAFT_MARK)
    if (call := calls.filter(token=token).first()) is None:
        text = "It may be incomplete, or its study may be over. Copy the whole link again."
        return error_page(404, "This link does not work", text)
    is_post = request.method == "POST"
    given = request.POST.getlist("id") if is_post else request.GET.getlist(call.id_parameter)
    platform_id = joining.given_id(call, given)
    account = request.user if isinstance(request.user, Account) else None
    visit = Visit(request, call, account, platform_id, joining.find_worker(call.study, platform_id))
    if DECLINED in request.GET:
        return visit.page("declined")
    if not platform_id:
        return _ask_for_id(visit, refused=any(given))
    if is_post and ("switch" in request.POST or not visit.would_sign_out):
        return _come_back(visit) if "back" in request.POST else _agree(visit)
    return _greet(visit)


def _ask_for_id(visit: Visit, *, refused: bool) -> HttpResponse:
    study, last = visit.call.study, None
    if visit.account and SOMEONE_ELSE not in visit.request.GET:
        last = study.workers.filter(member__account=visit.account).first()
    shut = joining.why_shut(study, visit.call, None)
    return visit.page("ask_id", shut=shut, last=last, refused=refused, longest=MAX_WORKER_ID)


def _greet(visit: Visit, error: str = "", status: int = 200) -> HttpResponse:
    call, worker = visit.call, visit.worker
    if worker and not visit.is_recognised:
        return visit.page("ask_key", status, error=error)
    if worker and (place := joining.place_to_go_to(call, worker.member)):
        return _go_to(visit, place)
    if shut := joining.why_shut(call.study, call, worker):
        return visit.page("shut", shut=shut)
    request = visit.request
    browser = request.COOKIES.get(BROWSER_COOKIE) or secrets.token_hex()
    key = worker.return_key if worker else joining.new_key(browser, visit.platform_id)
    response = visit.page("consent", status, error=error, **_terms(call), return_key=key)
    is_secure = request.is_secure()
    response.set_cookie(
        BROWSER_COOKIE, browser, path=request.path, secure=is_secure, httponly=True, samesite="Lax"
    )
    return response


def _terms(call: Call) -> dict[str, Any]:
    return {
        "minutes": estimate(call.study, call.quota, call.checks).minutes,
        "practice": practice_photos(call.study).count(),
        "stored": joining.STORED,
        "seen": joining.terms_fingerprint(call),
    }


def _agree(visit: Visit) -> HttpResponse:
    request, call = visit.request, visit.call
    is_new = visit.worker is None and not joining.why_shut(call.study, call, None)
    if is_new and (wait := count_joining(request)):
        error = f"Too many people have just joined from your network. Try again in {wait}."
        return _greet(visit, error, 429)
    try:
        place = joining.join(
            call=call,
            platform_id=visit.platform_id,
            return_key=request.POST.get("key", ""),
            account=visit.account,
            seen=request.POST.get("seen"),
        )
    except joining.Shut as refusal:
        return visit.page("shut", shut=refusal.reason)
    except joining.KeyNeeded:
        return visit.page("ask_key")
    except InputError as error:
        call.refresh_from_db()
        return _greet(visit, str(error))
    _sign_in(visit, place.member)
    response = _go_to(visit, place)
    # The next person at this computer gets a key that this one cannot have seen.
    response.delete_cookie(BROWSER_COOKIE, request.path, samesite="Lax")
    return response


def _go_to(visit: Visit, place: Place) -> HttpResponse:
    return redirect(place) if place.call == visit.call else other_work_first(visit.request, place)


def _come_back(visit: Visit) -> HttpResponse:
    call, key = visit.call, visit.request.POST.get("key", "")
    try:
        member = joining.come_back(study=call.study, platform_id=visit.platform_id, return_key=key)
    except joining.KeyNeeded as error:
        return _greet(visit, str(error))
    _sign_in(visit, member)
    place = joining.place_to_go_to(call, member)
    return _go_to(visit, place) if place else redirect(visit.request.path)


def _sign_in(visit: Visit, member: Member) -> None:
    # Signing in anew would outdate the forms in this browser's other tabs.
    if member.account != visit.account:
        login(visit.request, member.account)


@never_cache
def trial(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    admin = member_for(request.user, slug, Role.ADMIN)
    call = get_object_or_404(admin.study.calls, number=number)
    if request.method == "POST":
        return redirect(start_trial(admin=admin, call=call))
    visit = Visit(request, call, None, "", None)
    return visit.page(
        "consent", trial=True, **_terms(call), return_key=joining.new_key(admin.handle, "")
    )
