"""The choices in the address of a report, the photo browser or an export.

Every one may be left out.
"""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from judging.models import Study
from scoring.core.measures import FLICKR
from scoring.report.options import MAX_DRAWS, MIN_DETECT, ComparisonOptions

_DEFAULT = ComparisonOptions()


def _choices(names: Iterable[str], blank: str | None = None) -> list[tuple[str, str]]:
    return [("", blank or "")] * (blank is not None) + [(name, name) for name in names]


class ScopeForm(forms.Form):
    split = forms.ChoiceField(label="Photos", required=False)
    system = forms.MultipleChoiceField(
        label="Systems",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="None ticked: all pooled ones.",
    )

    def __init__(self, study: Study, query: QueryDict, *, open_on_test: bool = False) -> None:
        splits = sorted(study.photos.exclude(split="").values_list("split", flat=True).distinct())
        self.systems = sorted(study.runs.values_list("system", flat=True))
        query = query.copy()
        if open_on_test and "split" not in query and "test" in splits:
            query["split"] = "test"
        super().__init__(query)
        self.offer("split", [("", "All photos"), *((name, f"Split: {name}") for name in splits)])
        self.offer("system", _choices(self.systems))

    def offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        if isinstance(field, forms.ChoiceField):
            field.choices = choices

    @property
    def scope(self) -> dict[str, Any]:
        return {"split": self.cleaned_data["split"], "systems": self.cleaned_data["system"]}

    def query(self, *only: str, **extra: str) -> str:
        """The choices as a query string, for links that keep them."""
        kept = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in (only or self.fields)
        }
        chosen = {
            name: value
            for name, value in kept.items()
            if name == "split" or value not in (None, "", [])
        }
        return "?" + urlencode(chosen | extra, doseq=True)


class ReportForm(ScopeForm):
    unjudged = forms.ChoiceField(
        label="Photos with unjudged tags",
        required=False,
        choices=[("skip", "Leave them out"), ("not-good", "Count those tags as not good")],
    )
    baseline = forms.ChoiceField(label="Compare", required=False)
    test = forms.ChoiceField(
        required=False,
        choices=[("t", "Paired t-test"), ("randomization", "Paired randomization test")],
    )
    measure = forms.CharField(
        label="Measures",
        required=False,
        max_length=100,
        widget=forms.TextInput({"placeholder": " ".join(FLICKR)}),
    )
    detect = forms.FloatField(
        label="Difference to detect",
        required=False,
        min_value=MIN_DETECT,
        max_value=1,
        widget=forms.NumberInput({"placeholder": _DEFAULT.detect}),
    )
    draws = forms.IntegerField(
        label="Randomization draws",
        required=False,
        min_value=1,
        max_value=MAX_DRAWS,
        widget=forms.NumberInput({"placeholder": _DEFAULT.draws}),
    )
    seed = forms.IntegerField(
        required=False, min_value=0, widget=forms.NumberInput({"placeholder": _DEFAULT.seed})
    )

    def __init__(self, study: Study, query: QueryDict, *, open_on_test: bool = False) -> None:
        super().__init__(study, query, open_on_test=open_on_test)
        self.offer(
            "baseline", [("", "All pairs"), *((name, f"Each with {name}") for name in self.systems)]
        )


class BrowseForm(ScopeForm):
    a = forms.ChoiceField(label="First the photos where", required=False)
    b = forms.ChoiceField(label="is furthest ahead of", required=False)
    measure = forms.ChoiceField(label="on", required=False, choices=_choices(FLICKR))

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(study, query, open_on_test=True)
        for name in "ab":
            self.offer(name, _choices(self.systems, "Choose a system"))


class ExportForm(ScopeForm):
    unjudged = forms.ChoiceField(
        label="Photos with unjudged tags",
        required=False,
        choices=[
            ("", "Keep what is judged of them"),
            ("skip", "Leave them out, as the report does"),
            ("not-good", "Label those tags not good"),
        ],
    )
