"""Baseline runs, tuning them, and predicting."""

from typing import Any

from rest_framework.views import APIView

from judging.jobs.api import MAYBE_FILES, JobOptions, job_route, start, uploads
from judging.systems.operations import PREDICT, RECOMMEND, RECOMMEND_FROM_IMAGES, TUNE
from judging.systems.options import CORPUS_HELP
from judging.web.api.routes import StudyCall

SUBJECT = "Baselines"


class Recommending(JobOptions):
    operation = RECOMMEND
    files = uploads(CORPUS_HELP, required=False)


class Predicting(JobOptions):
    operation = PREDICT


class Tuning(JobOptions):
    operation = TUNE
    files = uploads(CORPUS_HELP, required=False)


class Recommend(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Recommending)
    def post(self, call: StudyCall) -> Any:
        """Store one baseline run per strategy, from tag co-occurrence or from the images.

        Only a site admin can name a model outside the short list in the manual.
        """
        uses_images = RECOMMEND.options.of(call.body).uses_images
        return start(call, RECOMMEND_FROM_IMAGES if uses_images else RECOMMEND)


class Predict(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Predicting)
    def post(self, call: StudyCall) -> Any:
        """Score each proposed tag against its image, and store the scores as predictions."""
        return start(call, PREDICT)


class Tune(APIView):
    parser_classes = MAYBE_FILES

    @job_route(SUBJECT, Tuning)
    def post(self, call: StudyCall) -> Any:
        """Find each strategy’s best parameters on the train split.

        They are in the summary’s `data.best`.
        """
        return start(call, TUNE)
