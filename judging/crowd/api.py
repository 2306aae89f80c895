"""A study's calls and workers."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s
from rest_framework.views import APIView

from judging import models
from judging.crowd import options, outlook
from judging.crowd.calls import call_link, open_call, prolific_link, update_call
from judging.crowd.pay import pay_sheet_download
from judging.crowd.review import review_worker, review_workers
from judging.crowd.workers import erase_worker, leave_out
from judging.people.access import ADMINS
from judging.queue.places import place_counts
from judging.results.downloads import attachment
from judging.web.api.option_fields import OptionsInput
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.routes import Output, StudyCall, route

SUBJECT = "Crowd"


class Call(Output):
    number = s.IntegerField()
    state = s.ChoiceField(models.Study.State.values)
    link = s.CharField(help_text="For workers.")
    prolific_link = s.CharField(help_text="The same, with Prolific’s placeholder for the id.")
    quota = s.IntegerField()
    places = s.IntegerField()
    checks = s.IntegerField()
    completion_code = s.CharField()
    completion_url = s.CharField()
    id_parameter = s.CharField()
    consent = s.CharField()
    finished = s.IntegerField(help_text="Workers who have earned the code.")
    working = s.IntegerField()
    abandoned = s.IntegerField(help_text="Their places are free again.")


class CallWithOutlook(Call):
    minutes = s.IntegerField(allow_null=True, help_text="Estimated, for each worker.")
    places_needed = s.IntegerField(allow_null=True, help_text="Estimated, to finish the study.")
    warnings = s.ListField(child=s.CharField())


class WorkerPlace(Output):
    call = s.IntegerField(source="call.number")
    state = s.ChoiceField(list(models.Place.STATES))
    earned_code = s.BooleanField()
    photos = s.IntegerField(source="photos_done")
    minutes = s.FloatField(help_text="From agreeing to the last thing that they did.")
    agreed_at = s.DateTimeField()
    agreed_text = s.CharField()


class Worker(Output):
    id = s.CharField(source="worker.member.handle")
    worker_id = s.CharField(source="worker.platform_id", help_text="Empty once erased.")
    name = s.CharField(source="worker.member.name", help_text="As in reports and exports.")
    excluded = s.BooleanField(source="worker.member.excluded")
    flags = s.DictField(source="conduct.doubts", child=s.CharField(), help_text="Each with why.")
    places = WorkerPlace(many=True)
    grades = s.IntegerField(source="conduct.grades", help_text="With the answers to checks.")
    passed_photos = s.IntegerField(source="passed")
    checks = s.IntegerField(source="conduct.checks")
    checks_passed = s.IntegerField(source="conduct.checks_passed")
    checks_missed = s.IntegerField(source="conduct.checks_missed")
    agreement = s.FloatField(source="conduct.agreement", allow_null=True)
    dont_know_share = s.FloatField(source="conduct.dont_know_share", allow_null=True)
    longest_run = s.IntegerField(source="conduct.longest_run")
    median_seconds = s.FloatField(source="conduct.median_seconds", allow_null=True)


class NewCall(OptionsInput):
    declaration = options.CallOptions


class CallChange(OptionsInput):
    declaration, only, has_defaults = options.CallSettings, options.CHANGEABLE, False


class WorkerChange(OptionsInput):
    declaration = options.WorkerChange


class Erasure(OptionsInput):
    declaration = options.Erasure


def _listed(request: StudyCall, call: models.Call) -> dict[str, Any]:
    return {
        **vars(call),
        **place_counts(call)._asdict(),
        "link": call_link(call, request.request),
        "prolific_link": prolific_link(call, request.request),
    }


def _described(request: StudyCall, call: models.Call) -> dict[str, Any]:
    return {
        **_listed(request, call),
        **outlook.estimate(request.study, call.quota, call.checks)._asdict(),
        "warnings": outlook.call_warnings(request.study, request.request),
    }


def _worker(request: StudyCall, handle: str) -> models.Worker:
    return get_object_or_404(request.study.workers, member__handle=handle)


class Calls(APIView):
    @route("list_calls", SUBJECT, ADMINS, query=Paging, answer=page_of(Call))
    def get(self, request: StudyCall) -> Any:
        """List the calls for workers."""
        page = paged(
            request, request.study.calls.order_by("number").prefetch_related("given_places")
        )
        return page | {"results": [_listed(request, call) for call in page["results"]]}

    @route("open_call", SUBJECT, ADMINS, body=NewCall, answer=CallWithOutlook, status=201)
    def post(self, request: StudyCall) -> Any:
        """Open a call: one link for many workers."""
        chosen = options.CallOptions(**request.body)
        return _described(request, open_call(study=request.study, options=chosen))


class OneCall(APIView):
    @route("get_call", SUBJECT, ADMINS, answer=CallWithOutlook)
    def get(self, request: StudyCall, number: int) -> Any:
        """Read one call."""
        return _described(request, get_object_or_404(request.study.calls, number=number))

    @route("update_call", SUBJECT, ADMINS, body=CallChange, answer=CallWithOutlook)
    def patch(self, request: StudyCall, number: int) -> Any:
        """Pause, extend, close or reword a call."""
        call = get_object_or_404(request.study.calls, number=number)
        return _described(request, update_call(call=call, **request.body))


class Workers(APIView):
    @route("list_workers", SUBJECT, ADMINS, query=Paging, answer=page_of(Worker))
    def get(self, request: StudyCall) -> Any:
        """List the workers, with how each has worked."""
        return paged(request, review_workers(request.study))


class OneWorker(APIView):
    @route("update_worker", SUBJECT, ADMINS, body=WorkerChange, answer=Worker)
    def patch(self, request: StudyCall, id: str) -> Any:
        """Leave a worker out, or take them back in. Reports give their flags as the reasons."""
        worker = _worker(request, id)
        leave_out(worker=worker, **request.body)
        return review_worker(worker)


class EraseWorker(APIView):
    @route("erase_worker", SUBJECT, ADMINS, body=Erasure)
    def post(self, request: StudyCall, id: str) -> None:
        """Erase a worker’s id, and end their access. This cannot be undone."""
        erase_worker(worker=_worker(request, id), **request.body)


class PaySheet(APIView):
    @route("export_workers", SUBJECT, ADMINS, files={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: StudyCall) -> Any:
        """Download the pay sheet."""
        return attachment(pay_sheet_download(request.study))
