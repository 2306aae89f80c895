"""Addresses that lack their final slash."""

from django.http import HttpResponsePermanentRedirect
from django.middleware import common


class SameRequestRedirect(HttpResponsePermanentRedirect):
    # After a 301, clients repeat a POST as a GET, and a script would take the list that it gets for
    # success.
    status_code = 308


class CommonMiddleware(common.CommonMiddleware):
    response_redirect_class = SameRequestRedirect
