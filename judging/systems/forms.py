"""The forms that start the baseline and sample jobs. `options` gives what the job takes."""

from typing import Any

from django import forms

from judging.systems.recommending import TUNED_PREFIX, check_names
from judging.web.forms import FoldedForm, SeveralFilesField
from scoring.core.measures import parse_measure
from scoring.systems.strategies import (
    FLICKR_STRATEGIES,
    MEANINGS,
    described_defaults,
    parse_values,
    with_parameters,
)
from scoring.systems.tuning import GRID, OBJECTIVE, settings_of

STRATEGIES = {
    "vote": "vote: each of the photo’s tags votes for the tags it most often occurs with",
    "sum": "sum: the same, weighted by how often",
    "vote+": "vote+: vote, favouring stable and descriptive tags",
    "sum+": "sum+: sum, favouring stable and descriptive tags",
    "most-frequent": "most-frequent: the corpus’s commonest tags, whatever the photo",
}


class BaselineForm(FoldedForm):
    uploads = SeveralFilesField(
        label="Corpus",
        required=False,
        help_text=(
            "Optional: a photos table, HARRISON’s two lists, YFCC100M rows, or a zip of Flickr "
            "responses. The study’s photos are left out of it. Without a corpus, each photo is "
            "served by the study’s other photos."
        ),
    )
    once_per_owner = forms.BooleanField(
        label="Count each pair of tags once per owner",
        required=False,
        help_text=(
            "So that one person who gave a thousand photos the same tags does not outvote the rest."
        ),
    )

    def options(self) -> dict[str, Any]:
        options = super().options()
        options["prefix"] = options.pop("name_prefix")
        check_names(options["prefix"], options["strategies"])
        return options


class RecommendForm(BaselineForm):
    main = ("strategies", "uploads", "once_per_owner")
    more = (*MEANINGS, "name_prefix", "tag_separator")
    strategies = forms.MultipleChoiceField(
        choices=STRATEGIES, initial=list(FLICKR_STRATEGIES), widget=forms.CheckboxSelectMultiple
    )
    name_prefix = forms.CharField(
        label="Start of the systems’ names",
        required=False,
        max_length=80,
        help_text=(
            "With large-, the runs are large-vote, large-sum and so on, "
            "and stand beside earlier ones."
        ),
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for key, meaning in MEANINGS.items():
            text = f"{meaning.capitalize()}. If empty: {described_defaults(key)}."
            self.fields[key] = forms.FloatField(
                label=key.replace("_", " "), required=False, help_text=text
            )

    def options(self) -> dict[str, Any]:
        options = super().options()
        options["parameters"] = {
            key: value for key in MEANINGS if (value := options.pop(key)) is not None
        }
        with_parameters(options["strategies"], options["parameters"])
        return options


class TuneForm(BaselineForm):
    main = ("strategies", "measures", "uploads", "once_per_owner", "store")
    more = (*MEANINGS, "ignore_judgments", "hide", "seed", "name_prefix", "tag_separator")
    strategies = forms.MultipleChoiceField(
        choices={name: name for name in FLICKR_STRATEGIES},
        initial=list(FLICKR_STRATEGIES),
        widget=forms.CheckboxSelectMultiple,
    )
    measures = forms.CharField(
        label="Measures to maximise",
        initial=", ".join(OBJECTIVE),
        max_length=200,
        help_text="Of several, the mean counts. Ties go to the smaller parameters.",
    )
    store = forms.BooleanField(
        label="Store the tuned runs",
        required=False,
        initial=True,
        help_text=(
            "You see the best parameters first. Their new tags then need pooling and judging."
        ),
    )
    name_prefix = forms.CharField(
        label="Start of the systems’ names", initial=TUNED_PREFIX, required=False, max_length=80
    )
    seed = forms.IntegerField(initial=0, help_text="Decides which tags are hidden.")
    hide = forms.IntegerField(
        label="Own tags to hide, in percent", initial=50, min_value=1, max_value=99
    )
    ignore_judgments = forms.BooleanField(
        label="Score against hidden tags, even if there are grades", required=False
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for key, meaning in MEANINGS.items():
            self.fields[key] = forms.CharField(
                label=f"Values of {key.replace('_', ' ')}",
                required=False,
                max_length=200,
                help_text=f"{meaning.capitalize()}. If empty: {', '.join(map(str, GRID[key]))}.",
            )

    def options(self) -> dict[str, Any]:
        options = super().options()
        options["grid"] = {
            key: parse_values(key, text) for key in MEANINGS if (text := options.pop(key))
        }
        options["measures"] = [
            parse_measure(name).name for name in options["measures"].replace(",", " ").split()
        ]
        options["hide"] /= 100
        settings_of(options["strategies"], options["grid"])
        return options
