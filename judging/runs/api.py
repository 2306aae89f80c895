"""Systems' runs, and pooling them."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s
from rest_framework.views import APIView

from judging.jobs.api import (
    MAYBE_FILES,
    WITH_FILES,
    JobOptions,
    job_route,
    start,
    uploads,
)
from judging.people.access import ADMINS, RESEARCHERS
from judging.runs.importing import remove_run
from judging.runs.operations import IMPORT_RUNS, POOL
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.parsing import Input, text
from judging.web.api.routes import Output, StudyCall, route

SUBJECT = "Runs and pool"


class Run(Output):
    system = s.CharField()
    photos = s.IntegerField(
        source="photo_count", help_text="How many of the study’s photos it ranks tags for."
    )
    owner = s.CharField(
        allow_null=True,
        help_text="Who, besides the admins, may replace it. If null, any researcher may.",
    )
    pooled = s.BooleanField()
    provenance = s.DictField(help_text="For a baseline run: its strategy, parameters and corpus.")
    created_at = s.DateTimeField()


class RunImport(JobOptions):
    operation = IMPORT_RUNS
    files = uploads("Runs in any layout, or zips of them.")


class Pooling(JobOptions):
    operation = POOL


class System(Input):
    system = text(required=True)


class Runs(APIView):
    parser_classes = WITH_FILES

    @route("list_runs", SUBJECT, RESEARCHERS, query=Paging, answer=page_of(Run))
    def get(self, call: StudyCall) -> Any:
        """List the runs."""
        return paged(call, call.study.runs.select_related("owner").order_by("system"))

    @job_route(SUBJECT, RunImport)
    def post(self, call: StudyCall) -> Any:
        """Add runs."""

        return start(call, IMPORT_RUNS)


class RemoveRun(APIView):
    @route("remove_run", SUBJECT, ADMINS, body=System)
    def post(self, call: StudyCall) -> None:
        """Remove a system’s run. All judgments stay."""
        remove_run(run=get_object_or_404(call.study.runs, system=call.body["system"]))


class Pool(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Pooling)
    def post(self, call: StudyCall) -> Any:
        """Pool the runs’ top tags for judging. With `review`, see the cost first.

        The summary’s `data` has the counts `photos`, `pooled`, `added`, `judged`, `to_judge` and
        `own_tags`, and under `systems` each one’s `tags`, `unique` and `own_tags`.
        """
        return start(call, POOL)
