"""Baseline runs, tuning them, and drawing a sample.

An option that is left out has the default of the command.
"""

from typing import Any

from rest_framework import serializers as s
from rest_framework.views import APIView

from judging.jobs.api import MAYBE_FILES, TableOptions, job_route, start, uploads
from judging.people.names import MAX_NAME
from judging.systems.recommending import TUNED_PREFIX
from judging.web.api.parsing import Number, flag, seed, text, texts
from judging.web.api.routes import StudyCall
from scoring.systems.strategies import DEFAULTS, FLICKR_STRATEGIES, LARGEST, MEANINGS

SUBJECT = "Baselines"


def _strategies(names: Any) -> s.ListField:
    help_text = f"By default {', '.join(FLICKR_STRATEGIES)}."
    return s.ListField(
        child=s.ChoiceField(list(names)), required=False, allow_empty=False, help_text=help_text
    )


def _parameter(name: str, **options: Any) -> s.Field[Any, Any, Any, Any]:
    return (s.IntegerField if name == "m" else Number)(min_value=0, max_value=LARGEST, **options)


def _parameters(call: StudyCall) -> dict[str, Any]:
    return {name: call.body.pop(name) for name in MEANINGS if name in call.body}


class CorpusOptions(TableOptions):
    files = uploads(
        "The corpus of tagged photos to count. By default the study’s other photos.", required=False
    )
    once_per_owner = flag("Count each tag and tag pair once per owner.")
    replace = flag("Replace other runs of the same names.")


class Recommending(CorpusOptions):
    strategies = _strategies(DEFAULTS)
    prefix = text("What the systems’ names start with.", max_length=MAX_NAME, allow_blank=True)

    def get_fields(self) -> dict[str, Any]:
        more = {
            name: _parameter(name, required=False, help_text=f"{m.capitalize()}.")
            for name, m in MEANINGS.items()
        }
        return super().get_fields() | more


class Tuning(CorpusOptions):
    strategies = _strategies(FLICKR_STRATEGIES)
    measures = texts(
        "What to maximise the mean of. By default MRR and P@5.", allow_empty=False, max_length=20
    )
    store = flag("Store the best settings’ runs, for all photos.")
    prefix = text(
        "What their names start with.", max_length=MAX_NAME, allow_blank=True, default=TUNED_PREFIX
    )
    all_settings = flag("List every setting that was tried.")
    ignore_judgments = flag("Tune on hidden tags even if there are judgments.")
    hide = Number(
        required=False,
        min_value=0,
        max_value=1,
        help_text="The share of own tags to hide. By default 0.5.",
    )
    seed = seed()

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: s.ListField(
                child=_parameter(name),
                required=False,
                help_text=f"The values to try for {meaning}.",
            )
            for name, meaning in MEANINGS.items()
        }


class Recommend(APIView):
    parser_classes = MAYBE_FILES

    @job_route("recommend", SUBJECT, Recommending)
    def post(self, call: StudyCall) -> Any:
        """Store one baseline run per strategy, from tag co-occurrence."""
        return start(call, "recommend", call.body.pop("files", ()), parameters=_parameters(call))


class Tune(APIView):
    parser_classes = MAYBE_FILES

    @job_route("tune", SUBJECT, Tuning)
    def post(self, call: StudyCall) -> Any:
        """Find each strategy’s best parameters on the train split.

        They are in the summary’s `data.best`.
        """
        return start(call, "tune", call.body.pop("files", ()), grid=_parameters(call))
