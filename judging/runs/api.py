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
from judging.runs.operations import IMPORT_PREDICTIONS, IMPORT_RUNS, POOL
from judging.runs.predictions import remove_predictions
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


class Predictor(Output):
    model = s.CharField(source="name")
    tags = s.IntegerField(source="tag_count", help_text="How many proposed tags it scores.")
    owner = s.CharField(allow_null=True, help_text="Who, besides the admins, may replace them.")
    created_at = s.DateTimeField()


class PredictionImport(JobOptions):
    operation = IMPORT_PREDICTIONS
    files = s.FileField(
        allow_empty_file=True, help_text="One file of scores or labels, in a layout of runs."
    )

    def validate_files(self, file: Any) -> list[Any]:
        if len(self.initial_data.getlist("files")) > 1:
            raise s.ValidationError("Import one file of predictions at a time.")
        return [file]


class ModelName(Input):
    model = text(required=True)


class Predictions(APIView):
    parser_classes = WITH_FILES

    @route("list_predictions", SUBJECT, RESEARCHERS, query=Paging, answer=page_of(Predictor))
    def get(self, call: StudyCall) -> Any:
        """List the models whose predictions the study has."""
        return paged(call, call.study.predictors.select_related("owner").order_by("name"))

    @job_route(SUBJECT, PredictionImport)
    def post(self, call: StudyCall) -> Any:
        """Add a model’s predictions. They help to spend a budget, and never count as grades."""
        return start(call, IMPORT_PREDICTIONS)


class RemovePredictions(APIView):
    @route("remove_predictions", SUBJECT, ADMINS, body=ModelName)
    def post(self, call: StudyCall) -> None:
        """Remove a model’s predictions."""
        predictor = get_object_or_404(call.study.predictors, name=call.body["model"])
        remove_predictions(predictor=predictor)


class Pool(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Pooling)
    def post(self, call: StudyCall) -> Any:
        """Pool the runs’ top tags for judging. With `review`, see the cost first.

        The summary’s `data` has the counts `photos`, `pooled`, `added`, `judged`, `to_judge` and
        `own_tags`, and under `systems` each one’s `tags`, `unique` and `own_tags`.
        """
        return start(call, POOL)
