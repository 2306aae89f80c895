"""What happens around every request. It is kept cheap: each grade passes through here."""

import logging
import time
from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

from judging.web.errors import unknown_host

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponseBase]

# Images may come from anywhere, since a photo can be given as a URL.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob: https: "
    "http:; font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
SECRET_PATHS = ("/invite/", "/join/", "/setup/", "/reset/")
SLOW_SECONDS = 5


def public_address(get_response: Handler) -> Handler:
    """Treat a proxied request as made to TAGPOOL_PUBLIC_URL, whatever headers it has."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        public = settings.PUBLIC
        # Load balancers ask by IP address.
        if request.path_info == "/health":
            request.META["HTTP_HOST"] = "localhost"
        try:
            request.get_host()
        except DisallowedHost:
            return with_policy(unknown_host(request))
        if public.scheme == "https" or (public.host and "HTTP_X_FORWARDED_FOR" in request.META):
            request.META.update({"HTTP_HOST": public.host, "wsgi.url_scheme": public.scheme})
        return get_response(request)

    return middleware


def static_files(get_response: Handler) -> Handler:
    """WhiteNoise, made only when a static file is first asked for, since it lists them all."""
    whitenoise: Callable[[], Handler] = cache(lambda: WhiteNoiseMiddleware(get_response))

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith("/static/"):
            return whitenoise()(request)
        return get_response(request)

    return middleware


def page_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        start = time.monotonic()
        response = with_policy(get_response(request))
        if request.path_info.startswith(SECRET_PATHS):
            # Not even other applications on this host, or the proxy's log of static files, get the
            # address.
            response["Referrer-Policy"] = "strict-origin"
        if (seconds := time.monotonic() - start) > SLOW_SECONDS:
            logger.info("Slow request: %s %r took %.1f s", request.method, request.path, seconds)
        return response

    return middleware


def with_policy(response: HttpResponseBase) -> HttpResponseBase:
    response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
    response.setdefault("Cache-Control", "private, no-cache")
    return response
