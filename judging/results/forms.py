"""The choices in the address of a report, the photo browser or an export. All may be left out."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from judging.models import Study
from judging.results.options import ExportOptions, ReportOptions, Scope
from judging.web.option_forms import Declared, OptionsForm
from scoring.core.measures import FLICKR
from scoring.support.options import named


class ScopeForm(OptionsForm[Declared]):
    def __init__(self, study: Study, query: QueryDict, *, open_on_test: bool = False) -> None:
        splits = sorted(study.photos.exclude(split="").values_list("split", flat=True).distinct())
        self.systems = sorted(study.runs.values_list("system", flat=True))
        self.sent = query.copy()
        if open_on_test and "split" not in query and "test" in splits:
            self.sent["split"] = "test"
        super().__init__(self.sent)
        self.offer("split", [("", "All photos"), *((name, f"Split: {name}") for name in splits)])
        self.offer("system", named(self.systems).items(), many=True)

    def query(self, *only: str, **extra: str) -> str:
        """The choices as a query string, for links that keep them."""
        kept: dict[str, Any] = {"split": self.cleaned_data["split"] or ""}
        for name in only or self.fields:
            if values := list(filter(None, self.sent.getlist(name))):
                kept[name] = values
        return "?" + urlencode(kept | extra, doseq=True)


class ReportForm(ScopeForm[ReportOptions]):
    declaration = ReportOptions
    shown = (
        "split",
        "system",
        "unjudged",
        "baseline",
        "test",
        "measure",
        "detect",
        "draws",
        "seed",
    )

    def __init__(self, study: Study, query: QueryDict, *, open_on_test: bool = False) -> None:
        super().__init__(study, query, open_on_test=open_on_test)
        each_with = [(name, f"Each with {name}") for name in self.systems]
        self.offer("baseline", [("", "All pairs"), *each_with])


class BrowseForm(ScopeForm[Scope]):
    declaration, shown = Scope, ("split", "system")

    a = forms.Field(label="First the photos where")
    b = forms.Field(label="is furthest ahead of")
    measure = forms.ChoiceField(label="on", required=False, choices=named(FLICKR))

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(study, query, open_on_test=True)
        for name in "ab":
            self.offer(name, [("", "Choose a system"), *named(self.systems).items()])


class ExportForm(ScopeForm[ExportOptions]):
    declaration, shown = ExportOptions, ("split", "system", "unjudged")
