"""One declaration for each route gives its access check, its parsing and its schema."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judging.models import Member, Study
from judging.web.api.parsing import Input

Output = serializers.Serializer[Any]
Handler = Callable[..., Any]


class Gate(NamedTuple):
    """Who may use a route of a study."""

    #: From the request's user and the study's slug to the member. It raises for anyone else.
    admit: Callable[[Any, str], Member]
    description: str


@dataclass
class Call:
    """A request that has been let in, with its checked query and body."""

    request: Request
    query: dict[str, Any]
    body: dict[str, Any]


@dataclass
class StudyCall(Call):
    member: Member

    @property
    def study(self) -> Study:
        return self.member.study


def route(
    name: str,
    subject: str,
    gate: Gate | None,
    *,
    query: type[Input] = Input,
    body: type[Input] | None = None,
    answer: type[Output] | None = None,
    status: int = 200,
    files: dict[Any, Any] | None = None,
) -> Callable[[Handler], Handler]:
    """Declare a view's method.

    With a `gate` it gets a `StudyCall`, else a `Call`, and then the path's other parts.

    What it returns is rendered by `answer`. If it makes a response of its own, `files` gives that
    one's schemas.
    """

    def decorate(handler: Handler) -> Handler:
        def view(self: APIView, request: Request, **path: str) -> Any:
            # Before the body is read, so that an outsider learns nothing from a refusal of it.
            slug = path.pop("slug", "")
            member = gate.admit(request.user, slug) if gate else None
            given = (
                request,
                query.read(request.query_params),
                body.read(request.data) if body else {},
            )
            result = handler(self, StudyCall(*given, member) if member else Call(*given), **path)
            if files:
                return result
            if answer is None:
                return Response(status=204)
            return Response(answer(result, context={"request": request, "slug": slug}).data, status)

        description = inspect.getdoc(handler) or ""
        if gate:
            description += f"\n\n{gate.description}"
        return extend_schema(
            operation_id=name,
            tags=[subject],
            description=description,
            parameters=[] if query is Input else [query],
            request=body,
            responses=files or ({status: answer} if answer else {204: None}),
        )(view)

    return decorate
