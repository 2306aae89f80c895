"""One declaration for each route, from which come its access check, its parsing and its place in
the schema.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judging.models import Member, Role, Study
from judging.people.access import member_for
from judging.web.api.parsing import Input

Output = serializers.Serializer[Any]
Handler = Callable[..., Any]
WHO = {
    Role.ADMIN: "For the study’s admins.",
    Role.RESEARCHER: "For the study’s researchers and admins.",
}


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
    role: Role | None,
    *,
    query: type[Input] = Input,
    body: type[Input] | None = None,
    answer: type[Output] | None = None,
    status: int = 200,
    files: dict[Any, Any] | None = None,
) -> Callable[[Handler], Handler]:
    """Declare a view's method.

    With a `role` it gets a `StudyCall`, else a `Call`, and then the path's other parts.

    What it returns is rendered by `answer`. If it makes a response of its own, `files` gives that
    one's schemas.
    """

    def decorate(handler: Handler) -> Handler:
        def view(self: APIView, request: Request, **path: str) -> Any:
            # Before the body is read, so that an outsider learns nothing from a refusal of it.
            slug = path.pop("slug", "")
            member = member_for(request.user, slug, role) if role else None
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

        return extend_schema(
            operation_id=name,
            tags=[subject],
            description="\n\n".join(
                [inspect.getdoc(handler) or "", *([WHO[role]] if role else [])]
            ),
            parameters=[] if query is Input else [query],
            request=body,
            responses=files or ({status: answer} if answer else {204: None}),
        )(view)

    return decorate
