"""A file that a page, a route or the admin sends."""

from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from django.conf import settings
from django.forms import BaseForm
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from judging.models import Member
from judging.web.pages import refusal_shown, study_page

#: The most bytes of a file that are held at a time.
IN_MEMORY = 1 << 20
CONTENT_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "zip": "application/zip",
}


class Download(NamedTuple):
    #: Holds users' text only as slugs.
    name: str
    #: A large one is an open file, which can be read once.
    content: bytes | IO[bytes]
    warnings: Sequence[str] = ()

    @property
    def content_type(self) -> str:
        return CONTENT_TYPES[self.name.rpartition(".")[2]]

    def read(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        with self.content as file:
            return file.read()


def scratch_file() -> IO[bytes]:
    """It is gone once it is closed."""
    return TemporaryFile(dir=settings.TEMP_DIR)


def written(file: IO[bytes]) -> bytes | IO[bytes]:
    """The content of a download, from the `scratch_file` that it has just been written to."""
    is_large = file.tell() > IN_MEMORY
    file.seek(0)
    if is_large:
        return file
    with file:
        return file.read()


def attachment(download: Download) -> HttpResponseBase:
    disposition = content_disposition_header(True, download.name) or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-store"}
    kind = HttpResponse if isinstance(download.content, bytes) else FileResponse
    return kind(download.content, content_type=download.content_type, headers=headers)


def send(
    request: HttpRequest, member: Member, form: BaseForm, make: Callable[[], Download]
) -> HttpResponseBase:
    """A refusal has status 400, so that no script saves the page as its file."""
    if form.is_valid():
        with refusal_shown(form):
            return attachment(make())
    response = study_page(request, member, "results/refused", form=form)
    response.status_code = 400
    return response
