"""Opening a call and changing it."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from django.db.models import Max
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import get_random_string

from judging.crowd.options import CallOptions, CallSettings
from judging.db.seen import own_edits
from judging.db.transactions import grading
from judging.models import Call, Place, Study
from judging.queue.places import end_places, taken_places
from judging.web.links import absolute_url
from scoring.errors import InputError, counted

#: For what people copy by hand: no 0 and O, no 1, I and L.
PLAIN_CHARACTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def open_call(*, study: Study, options: CallOptions) -> Call:
    values = _trimmed(asdict(options)) | {"checks": options.check_count}
    if not (values["completion_code"] or values["completion_url"]):
        values["completion_code"] = get_random_string(8, PLAIN_CHARACTERS)
    with grading(study) as current:
        last = current.calls.aggregate(last=Max("number", default=0))["last"]
        return current.calls.create(number=last + 1, **values)


def update_call(*, call: Call, seen: Mapping[str, Any] | None = None, **changes: Any) -> Call:
    """Pause, extend, close or reword a call."""
    with grading(call.study_id) as study:
        call = study.calls.get(pk=call.pk)
        edits = own_edits(call, _trimmed(changes), seen)
        for name, value in edits.items():
            setattr(call, name, value)
        CallSettings(**{field.name: getattr(call, field.name) for field in fields(CallSettings)})
        if not (call.completion_code or call.completion_url):
            raise InputError("A call needs a completion code, a completion URL or both.")
        if call.places < (taken := taken_places(call).count()):
            raise InputError(
                f"Workers have taken {counted(taken, 'place')}, so the call cannot have fewer. "
                "To let nobody else in, pause it."
            )
        call.save()
        if call.state == Study.State.CLOSED:
            end_places(study, call.given_places.all(), Place.Ending.CLOSED)
        return call


def _trimmed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: each.strip() if isinstance(each, str) else each for name, each in values.items()}


def call_link(call: Call, request: HttpRequest | None = None) -> str:
    return absolute_url(reverse("join", args=[call.token]), request)


def prolific_link(call: Call, request: HttpRequest | None = None) -> str:
    """With the placeholder that Prolific fills in."""
    return f"{call_link(call, request)}?{call.id_parameter}={{{{%PROLIFIC_PID%}}}}"
