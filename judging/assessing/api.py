"""The routes that the judging page uses. What they answer is put together in `desk`."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judging.assessing import desk, shapes
from judging.assessing.assignments import (
    claim_photo,
    find_assignment,
    release_photo,
    take_back_photo,
)
from judging.assessing.grades import NOT_ASSIGNED, GivenGrade, record_judgments
from judging.models import Assignment, Member, Role
from judging.people.access import member_for, trial_member

Method = TypeVar("Method", bound=Callable[..., Response])

PAGE_SIZE = 10
ASSESSOR = OpenApiParameter(
    "Tagpool-Assessor",
    location=OpenApiParameter.HEADER,
    description=(
        "Sent by the judging page, "
        "so that it is refused once its browser has signed in as someone else."
    ),
)


def _assessor(request: Request, slug: str) -> Member:
    member = member_for(request.user, slug, Role.ASSESSOR)
    handle = request.headers.get(ASSESSOR.name, member.handle)
    if handle == member.handle:
        return member
    if stand_in := trial_member(member, handle):
        return stand_in
    raise PermissionDenied("This browser is now signed in as someone else.")


def _own(member: Member, handle: str) -> Assignment:
    if assignment := find_assignment(member, handle):
        return assignment
    raise Http404(NOT_ASSIGNED)


def _operation(name: str, *parameters: Any, **shape: Any) -> Callable[[Method], Method]:
    return extend_schema(
        operation_id=name, tags=["Judging"], parameters=[ASSESSOR, *parameters], **shape
    )


class NextPhoto(APIView):
    @_operation("claim_photo", request=shapes.JudgingClaim, responses=shapes.JudgingOffer)
    def post(self, request: Request, slug: str) -> Response:
        """Get your unfinished photo, or else claim a new one.

        A claim lapses after 30 idle minutes.
        """
        member = _assessor(request, slug)
        claim = shapes.JudgingClaim.read(request.data)
        return Response(desk.offer(member, claim_photo(member=member, **claim)))


class Grades(APIView):
    @_operation("save_grades", request=shapes.JudgingGrades, responses=shapes.JudgingReceipt)
    def post(self, request: Request, slug: str) -> Response:
        """Give, change or withdraw grades.

        The answer comes once they are committed, and repeating is safe.
        """
        member = _assessor(request, slug)
        sent = shapes.JudgingGrades.read(request.data)["grades"]
        by_assignment: defaultdict[str, dict[int, GivenGrade]] = defaultdict(dict)
        for index, item in enumerate(sent):
            handle = item.pop("assignment")
            by_assignment[handle][index] = GivenGrade(**item)
        refusals: dict[int, str | None] = {}
        for handle, grades in by_assignment.items():
            if assignment := find_assignment(member, handle):
                answers = record_judgments(assignment=assignment, grades=list(grades.values()))
                refusals.update(zip(grades, answers, strict=True))
        in_order = [refusals.get(index, NOT_ASSIGNED) for index in range(len(sent))]
        return Response({"refusals": in_order, **desk.standing(member)})


class PastAssignments(APIView):
    @_operation("list_own_assignments", shapes.JudgingCursor, responses=shapes.JudgingPage)
    def get(self, request: Request, slug: str) -> Response:
        """Page through your finished, passed and half-done photos, from the newest back."""
        member = _assessor(request, slug)
        cursor = shapes.JudgingCursor.read(request.query_params)
        rows = desk.past_assignments(member)
        if "before" in cursor:
            rows = rows.filter(pk__lt=_own(member, cursor["before"]).pk)
        if "after" in cursor:
            rows = rows.filter(pk__gt=_own(member, cursor["after"]).pk).reverse()
        page = list(rows[: PAGE_SIZE + 1])
        results = [desk.shown(member.study, assignment) for assignment in page[:PAGE_SIZE]]
        return Response({"results": results, "more": len(page) > PAGE_SIZE})


class OneAssignment(APIView):
    @_operation("get_own_assignment", responses=shapes.JudgingAssignment)
    def get(self, request: Request, slug: str, handle: str) -> Response:
        """One of your photos, with your grades."""
        member = _assessor(request, slug)
        return Response(desk.shown(member.study, _own(member, handle)))


class Release(APIView):
    @_operation("release_photo", request=shapes.JudgingRelease, responses=shapes.JudgingStanding)
    def post(self, request: Request, slug: str, handle: str) -> Response:
        """Pass a photo's ungraded tags on to someone else. You are not offered it again."""
        member = _assessor(request, slug)
        release_photo(assignment=_own(member, handle), **shapes.JudgingRelease.read(request.data))
        return Response(desk.standing(member))

    @_operation("take_back_photo", responses={200: shapes.JudgingStanding})
    def delete(self, request: Request, slug: str, handle: str) -> Response:
        """Undo passing a photo on, or reporting it. It is yours again if nobody else has it."""
        member = _assessor(request, slug)
        take_back_photo(member=member, assignment=_own(member, handle))
        return Response(desk.standing(member))
