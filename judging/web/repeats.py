"""One intent is one action: a form that arrives twice is carried out once.

A browser that sends a form again drops the first answer, so the repeat gets a copy of it: the same
redirect and the same cookies. No form needs to ask for this. Django masks the CSRF token anew for
every page, so the token and the fields together tell a repeat from a second, equal intent.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judging.db.transactions import atomic_write
from judging.models import Submission

#: How long an answer is kept, and how long a repeat waits for one that a crash may have lost.
LIFETIME = timedelta(minutes=1)
POLL_SECONDS = 0.05
TOKEN = "csrfmiddlewaretoken"
#: The URL names of the ways in and out. They do the same whoever is signed in.
DOORS = {"invitation", "join", "sign_in", "sign_out"}


class OnceMiddleware:
    """It comes before the middleware that sets cookies, and before the check on forged requests.

    A repeat may fail that check, since signing in changes the token. It is safe to answer all the
    same: it does nothing, and only the sender of the first knows all that it held.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if key := getattr(request, "submission_key", None):
            # The action is done, so its answer goes out even if no copy can be kept.
            with suppress(DatabaseError), atomic_write():
                _finish(key, request, response)
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        if request.method != "POST" or request.path_info.startswith("/api/"):
            return None
        cookie = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        # A script may send the cookie itself as the token, which is the same for every page.
        if not cookie or request.POST.get(TOKEN, cookie) == cookie:
            return None
        key = _keyed_hash(_contents(request))
        while not _begin(key, _keyed_hash(cookie)):
            if first := _answered(key):
                return _copy_of_answer(first)
        request.submission_key = key  # type: ignore[attr-defined]
        _renew_token_at_a_door(request, cookie)
        return None


def _keyed_hash(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()


def _contents(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append([field, upload.name, digest.hexdigest()])
    return json.dumps([request.get_full_path(), list(request.POST.lists()), files])


def _begin(key: str, browser: str) -> bool:
    """Note the form as being carried out, unless it is known."""
    # Whoever goes back to a page after doing something else means to send its form again.
    followed = Q(browser=browser) & ~Q(key=key) & ~Q(location="")
    with atomic_write():
        Submission.objects.filter(followed | Q(at__lte=timezone.now() - LIFETIME)).delete()
        return Submission.objects.get_or_create(key=key, defaults={"browser": browser})[1]


def _answered(key: str) -> Submission | None:
    """Wait for the first to be answered. None if its answer was not kept."""
    while first := Submission.objects.filter(key=key, at__gt=timezone.now() - LIFETIME).first():
        if first.location:
            return first
        time.sleep(POLL_SECONDS)
    return None


def _finish(key: str, request: HttpRequest, response: HttpResponse) -> None:
    """Every action ends in a redirect. A refusal, or a redirect to sign in, is not kept."""
    submission = Submission.objects.filter(key=key)
    if response.status_code == 302 and request.user.is_authenticated:
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        submission.update(location=response["Location"], cookies=cookies, at=timezone.now())
        if renewed := response.cookies.get(settings.CSRF_COOKIE_NAME):
            submission.update(browser=_keyed_hash(renewed.value))
    else:
        submission.delete()


def _copy_of_answer(first: Submission) -> HttpResponse:
    response = HttpResponseRedirect(first.location)
    for cookie in first.cookies:
        response.cookies.load(cookie)
    return response


def _renew_token_at_a_door(request: HttpRequest, cookie: str) -> None:
    """Signing in outdates the tokens in all other tabs, and their doors must still work.

    The browser's word that the form came from this very site then stands in for the token.
    """
    is_door = request.resolver_match and request.resolver_match.url_name in DOORS
    if is_door and request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}":
        fields = request.POST.copy()
        fields[TOKEN] = cookie
        request.POST = fields  # type: ignore[assignment]
