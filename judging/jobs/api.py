"""Background jobs: starting, following, confirming and discarding them."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.urls import reverse
from rest_framework import serializers as s
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.views import APIView

from judging import models
from judging.jobs.access import job_for, jobs_for, own_job_for
from judging.jobs.lifecycle import confirm_job, discard_job, start_job
from judging.jobs.operations import Operation, operations
from judging.models.jobs import JobState
from judging.people.access import RESEARCHERS, NotAllowed, gate
from judging.web.api.option_fields import OptionsInput
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.parsing import Input, JSONParser, flag, texts
from judging.web.api.routes import Handler, Output, StudyCall, route
from judging.web.links import absolute_url

WITH_FILES = [MultiPartParser]
#: HTTP clients send a form without files URL-encoded.
MAYBE_FILES = [MultiPartParser, FormParser, JSONParser]


class Summary(Output):
    headline = s.CharField()
    notes = s.ListField(child=s.CharField())
    warnings = s.ListField(child=s.CharField())
    problems = s.ListField(
        child=s.CharField(), help_text="Every faulty item, such as each broken image."
    )
    confirmations = s.DictField(
        child=s.CharField(), help_text="In review: what confirming must name, and why."
    )
    table = s.ListField(
        child=s.ListField(child=s.CharField()), help_text="For people. The first row is the header."
    )
    preview = s.ListField(
        child=s.ListField(child=s.CharField()),
        default=list,
        help_text="In review: the first rows of runs or judgments as they were read, like `table`.",
    )
    data = s.DictField(help_text="For programs: the counts and results.")  # type: ignore[assignment]


class ListedJob(Output):
    id = s.CharField(source="handle")
    url = s.SerializerMethodField(help_text="The address to poll.")
    kind = s.ChoiceField(list(operations()))
    state = s.ChoiceField(JobState.values, help_text="Poll while it is `queued` or `running`.")
    stage = s.CharField()
    done = s.IntegerField(help_text="Steps of this stage.")
    total = s.IntegerField(allow_null=True)
    error = s.CharField(help_text="Why it failed.")
    started_by = s.CharField(source="member.name")
    created_at = s.DateTimeField()

    def get_url(self, job: models.Job) -> str:
        return absolute_url(
            reverse("api_job", args=[job.study.slug, job.handle]), self.context["request"]
        )


class Job(ListedJob):
    summary = Summary(allow_null=True, help_text="Once it is in `review` or `done`.")

    def to_representation(self, job: models.Job) -> dict[str, Any]:
        job.summary = job.summary if job.summary and not job.error else None
        return super().to_representation(job)


class JobOptions(OptionsInput):
    operation: Operation[Any]

    review = flag(
        "Store nothing yet: stop in the state `review`, with a summary of what would happen."
    )

    def get_fields(self) -> dict[str, Any]:
        self.declaration = self.operation.options
        fields = super().get_fields()
        for name in self.operation.hint_files:
            fields[name] = s.FileField(required=False, help_text=self.operation.help_for(name))
        return fields


class Confirmation(Input):
    confirmed = texts("The keys of the summary’s `confirmations`, each of which must be agreed to.")


def uploads(help_text: str, *, required: bool = True) -> s.ListField:
    # An empty file is left to the readers, which list it among the broken ones.
    child = s.FileField(allow_empty_file=True)
    return s.ListField(
        child=child, required=required, allow_empty=not required, help_text=help_text
    )


def job_route(subject: str, body: type[JobOptions]) -> Callable[[Handler], Handler]:
    name, role = body.operation.name, body.operation.role
    return route(name, subject, gate(role), body=body, answer=Job, status=202)


def start(call: StudyCall, operation: Operation[Any]) -> models.Job:
    """Start a job with the body's options and files."""
    hint_files = {name: call.body[name] for name in operation.hint_files if name in call.body}
    try:
        return start_job(
            member=call.member,
            operation=operation,
            options=operation.options.of(call.body),
            files=call.body.get("files", ()),
            hint_files=hint_files,
            review=call.body["review"],
        )
    except NotAllowed as error:
        raise PermissionDenied(str(error)) from None


class Jobs(APIView):
    @route("list_jobs", "Jobs", RESEARCHERS, query=Paging, answer=page_of(ListedJob))
    def get(self, call: StudyCall) -> Any:
        """List the jobs of the kinds that you may start, the newest first."""
        return paged(call, jobs_for(call.member).defer("summary"))


class OneJob(APIView):
    @route("get_job", "Jobs", RESEARCHERS, answer=Job)
    def get(self, call: StudyCall, id: str) -> Any:
        """Poll a job."""
        return job_for(call.member, id)


class Confirm(APIView):
    @route("confirm_job", "Jobs", RESEARCHERS, body=Confirmation, answer=Job, status=202)
    def post(self, call: StudyCall, id: str) -> Any:
        """Run a job that is in `review` for real."""
        return confirm_job(job=own_job_for(call.member, id), **call.body)


class Discard(APIView):
    @route("discard_job", "Jobs", RESEARCHERS, answer=Job)
    def post(self, call: StudyCall, id: str) -> Any:
        """Drop a job that has not begun to store anything."""
        return discard_job(job=own_job_for(call.member, id))
