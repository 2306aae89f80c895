"""What the pages of a study share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judging.models import Member
from scoring.core.tags import clean
from scoring.errors import InputError
from scoring.support.options import OptionError

PAGE_SIZE = 50
Form = TypeVar("Form", bound=BaseForm)


def study_page(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    """Render `judging/<template>.html`, which extends `judging/web/study.html`."""
    return render(
        request, f"judging/{template}.html", {"member": member, "study": member.study, **context}
    )


def paged(
    request: HttpRequest, rows: Any, size: int = PAGE_SIZE, parameter: str = "page"
) -> Page[Any]:
    """The page that the query asks for. `{% pager page %}` draws its links."""
    return Paginator(rows, size).get_page(request.GET.get(parameter))


def query_text(request: HttpRequest, name: str) -> str:
    """A search field's text, fit for either database."""
    return clean(request.GET.get(name, "").replace("\0", ""))


def posted_form(form_class: Callable[..., Form], request: HttpRequest) -> Form:
    """Bound to what was sent, or else empty."""
    return form_class(request.POST, request.FILES) if request.method == "POST" else form_class()


@contextmanager
def refusal_shown(where: BaseForm | HttpRequest) -> Iterator[None]:
    """Leave the block if a service refuses, and show why: in the form, or on the next page."""
    try:
        yield
    except InputError as error:
        if not isinstance(where, BaseForm):
            messages.error(where, str(error))
        elif isinstance(error, OptionError) and error.option.key in where.fields:
            where.add_error(error.option.key, f"This {error.fault}")
        else:
            where.add_error(None, str(error))
