"""The WSGI application: Django, behind the limits on bodies. It works under any WSGI server."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import FileResponse
from django.urls import set_script_prefix

from judging.server.bodies import BLOCK_BYTES, MAX_OTHER_BYTES, Body, Refused, limit_for
from judging.server.middleware import with_policy
from judging.server.scratch import use_temp_folder
from judging.web.prefixes import is_for_assessors

#: Requests of each kind that one process works on at a time. No number of slow reports, or of
#: images from a slow bucket, holds up a save. Each thread keeps a database connection.
THREADS = {"judging": 3, "images": 3, "other": 6}


class Application:
    """The server's threads wait for the network, and a few of our own run Django.

    So a slow visitor holds neither one of those few nor a database connection.
    """

    def __init__(self) -> None:
        use_temp_folder()
        self.django = WSGIHandler()
        self.threads = {kind: ThreadPoolExecutor(count, kind) for kind, count in THREADS.items()}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        _remove_sub_path(environ)
        path, body = environ["PATH_INFO"], Body(environ)
        threads = self.threads[_kind(path)]
        try:
            limit = MAX_OTHER_BYTES
            if body.length is None or body.length > limit:
                limit = threads.submit(limit_for, environ, body.length or 0).result()
            with SpooledTemporaryFile(BLOCK_BYTES) as copy:
                body.copy_to(copy, limit)
                request = {**environ, "wsgi.input": copy, "CONTENT_LENGTH": str(body.received)}
                head, content = threads.submit(self._answer, request).result()
        except Refused as refused:
            return _refuse(refused, body, path, start_response)
        start_response(*head)
        return content

    def _answer(self, environ: WSGIEnvironment) -> tuple[list[Any], Iterable[bytes]]:
        """The arguments for `start_response`, and the content.

        Some servers allow that call only from their own thread.
        """
        head: list[Any] = []
        response: Any = self.django(environ, lambda *given: head.extend(given))  # type: ignore[arg-type]
        if isinstance(response, FileResponse):
            response.block_size = BLOCK_BYTES
        # Under some servers a file comes in a wrapper of theirs.
        if getattr(response, "streaming", True):
            return head, response
        with closing(response):
            return head, [response.content]


def _kind(path: str) -> str:
    if is_for_assessors(path) or path == "/health":
        return "judging"
    return "images" if path.startswith(("/images/", "/static/")) else "other"


def _remove_sub_path(environ: WSGIEnvironment) -> None:
    """The proxy may or may not have removed it already."""
    prefix, path = settings.PUBLIC.prefix, "/" + environ.get("PATH_INFO", "").lstrip("/")
    if path == prefix or path.startswith(f"{prefix}/"):
        path = path.removeprefix(prefix)
    environ["PATH_INFO"] = path


def _refuse(
    refused: Refused, body: Body, path: str, start_response: StartResponse
) -> Iterable[bytes]:
    set_script_prefix(settings.PUBLIC.prefix)
    response = refused.response(path)
    response["Content-Length"] = len(response.content)
    with_policy(response)
    start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))

    def answer_then_discard() -> Iterator[bytes]:
        yield response.content
        body.discard()

    return answer_then_discard()
