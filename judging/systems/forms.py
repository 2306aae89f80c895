"""The forms that make baseline runs, tune them, and predict."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from judging.jobs.forms import JobForm
from judging.systems.operations import PREDICT, RECOMMEND, RECOMMEND_FROM_IMAGES, TUNE
from judging.systems.options import (
    CORPUS_HELP,
    PURPOSES,
    VOCABULARY_HELP,
    PredictOptions,
    RecommendOptions,
    TuneOptions,
)
from judging.web.forms import SeveralFilesField
from judging.web.option_forms import TextListField
from scoring.systems.images.choices import (
    CLASSIFIER,
    DEFAULT_MODEL,
    IMAGE_STRATEGIES,
    SHORT_LIST,
    ZERO_SHOT,
    Listed,
)
from scoring.systems.strategies import MEANINGS


class RecommendForm(JobForm[RecommendOptions]):
    operation = RECOMMEND
    main = ("strategies", "uploads", "once_per_owner")
    more = (*MEANINGS, "prefix", "tag_separator")

    uploads = SeveralFilesField(label="Corpus", required=False, help_text=CORPUS_HELP)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        _offer_strategies(self, [name for name in PURPOSES if name not in IMAGE_STRATEGIES])


class ImagesForm(JobForm[RecommendOptions]):
    operation = RECOMMEND_FROM_IMAGES
    main = ("strategies", "models", "vocabulary")

    def __init__(self, *arguments: Any, is_site_admin: bool) -> None:
        self.more = ("other_models", "prefix", "device") if is_site_admin else ("prefix",)
        initial = {"strategies": [CLASSIFIER], "models": [DEFAULT_MODEL]}
        super().__init__(*arguments, initial=initial)
        _offer_strategies(self, IMAGE_STRATEGIES)
        self.offer("models", _listed(SHORT_LIST), many=True)
        self.fields["models"].help_text = (
            f"{CLASSIFIER} joins the features of those that you choose. {ZERO_SHOT} takes one, "
            "which must be SigLIP or CLIP. A model is downloaded when it is first used."
        )
        self.fields["vocabulary"].help_text = VOCABULARY_HELP
        if is_site_admin:
            self.fields["other_models"] = TextListField(
                str.splitlines,
                required=False,
                widget=forms.Textarea({"rows": 2}),
                help_text="Names on the Hugging Face hub, or folders on the server, one on each "
                "line. They are used beside those that are ticked above.",
            )

    def options(self) -> RecommendOptions:
        others = [name.strip() for name in self.cleaned_data.get("other_models") or ()]
        models = [*self.cleaned_data["models"], *filter(None, others)]
        return self.declaration.of(self.cleaned_data | {"models": models})

    def uploaded(self) -> list[Any]:
        return []


class PredictForm(JobForm[PredictOptions]):
    operation = PREDICT
    main = ("model",)

    def __init__(self, *arguments: Any, is_site_admin: bool) -> None:
        self.more = ("device",) if is_site_admin else ()
        super().__init__(*arguments)
        if not is_site_admin:
            readers = [name for name, model in SHORT_LIST.items() if model.reads_text]
            self.offer("model", [(name, name) for name in readers])

    def uploaded(self) -> list[Any]:
        return []


def _offer_strategies(form: JobForm[RecommendOptions], names: Sequence[str]) -> None:
    field = form.fields["strategies"]
    assert isinstance(field, forms.MultipleChoiceField)
    field.choices = [(name, f"{name}: {PURPOSES[name]}") for name in names]


def _listed(models: Mapping[str, Listed]) -> list[tuple[str, str]]:
    return [
        (name, f"{name} ({each.megabytes} MB): {each.purpose}") for name, each in models.items()
    ]


class TuneForm(JobForm[TuneOptions]):
    operation = TUNE
    main = ("strategies", "measures", "uploads", "once_per_owner", "store")
    more = (*MEANINGS, "ignore_judgments", "hide", "seed", "prefix", "tag_separator")

    uploads = SeveralFilesField(label="Corpus", required=False, help_text=CORPUS_HELP)

    def __init__(self, *arguments: Any) -> None:
        # Here nothing is stored before the best settings have been seen and confirmed.
        super().__init__(*arguments, initial={"store": True})

    def needs_review(self) -> bool:
        return self.options().store
