"""Baseline runs, and tuning them."""

from typing import Any

from rest_framework.views import APIView

from judging.jobs.api import MAYBE_FILES, JobOptions, job_route, start, uploads
from judging.systems.operations import RECOMMEND, TUNE
from judging.systems.options import CORPUS_HELP
from judging.web.api.routes import StudyCall

SUBJECT = "Baselines"


class Recommending(JobOptions):
    operation = RECOMMEND
    files = uploads(CORPUS_HELP, required=False)


class Tuning(JobOptions):
    operation = TUNE
    files = uploads(CORPUS_HELP, required=False)


class Recommend(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Recommending)
    def post(self, call: StudyCall) -> Any:
        """Store one baseline run per strategy, from tag co-occurrence."""
        return start(call, RECOMMEND)


class Tune(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Tuning)
    def post(self, call: StudyCall) -> Any:
        """Find each strategy’s best parameters on the train split.

        They are in the summary’s `data.best`.
        """
        return start(call, TUNE)
