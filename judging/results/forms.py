"""The choices in the address of a report, the photo browser or an export. All may be left out."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict

from judging.models import Study
from judging.results.options import UNJUDGED_CHOICES, ExportOptions, ReportOptions
from judging.web.option_forms import Declared, OptionsForm
from scoring.core.measures import FLICKR, measure_names
from scoring.core.tags import clean
from scoring.errors import counted
from scoring.report.browse import STATES
from scoring.report.formats.tags import COLUMNS
from scoring.support.options import named

#: Which photos and systems are meant, and then how the report compares them.
SELECTION = ("split", "topic", "unjudged", "system")
STATISTICS = ("measure", "baseline", "test", "detect", "draws", "seed")
OFFERED_MEASURES = (*FLICKR, "MAP", "nDCG@10", "bpref", "F1@5", "Judged@10")


def opening_split(study: Study) -> str | None:
    """The split that pages and the admin start with. Tuning flatters a system on the others."""
    return "test" if study.photos.filter(split="test").exists() else None


def is_on(query: QueryDict, key: str) -> bool:
    return query.get(key, "") not in ("", "0", "false")


class ScopeForm(OptionsForm[Declared]):
    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(query)
        self.slug, self.has_budget = study.slug, bool(study.budget)
        self.systems = sorted(study.runs.values_list("system", flat=True))
        groups = list(study.photos.order_by().values_list("split", "topic").distinct())
        self.splits = sorted({split for split, _ in groups} - {""})
        self.topics = sorted({topic for _, topic in groups} - {""})
        self.offer("split", [("", "All splits"), *named(self.splits).items()])
        self.offer("topic", [("", "All topics"), *named(self.topics).items()])
        self.offer("system", named(self.systems).items(), many=True)


class ExportForm(ScopeForm[ExportOptions]):
    declaration, shown = ExportOptions, SELECTION


class MeasuresInput(forms.Widget):
    """Boxes for the usual measures, and a line for any other. The chosen ones keep their order."""

    template_name = "judging/results/measures.html"
    use_fieldset = True

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return " ".join(data.getlist(name))

    def format_value(self, value: Any) -> Any:
        chosen = measure_names(value or "") or FLICKR
        return {name: name in chosen for name in [*chosen, *OFFERED_MEASURES]}


class ReportForm(ScopeForm[ReportOptions]):
    declaration, shown = ReportOptions, SELECTION + STATISTICS
    widgets = {"measure": MeasuresInput()}

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(study, query)
        each_with = [(name, f"Each with {name}") for name in self.systems]
        self.offer("baseline", [("", "All pairs"), *each_with])


class ChoiceForm(ReportForm):
    """The one choice that the report, the photo browser and the Export tab show and hand on."""

    def __init__(self, study: Study, query: QueryDict) -> None:
        self.sent = query.copy()
        if "split" not in query:
            self.sent["split"] = opening_split(study) or ""
        super().__init__(study, self.sent)
        self.fields["unjudged"].help_text = self.fields["test"].help_text = ""
        self.fields["system"].help_text = "Tick none for all that are pooled."
        self.fields["measure"].help_text = "The first one ranks the systems."

    def kept(self, keys: Sequence[str] = STATISTICS) -> list[tuple[str, str]]:
        return [(key, value) for key in keys for value in self.sent.getlist(key) if value]

    def query(self, keys: Sequence[str] = SELECTION + STATISTICS, **changes: str) -> str:
        """The choice as a query string, for links that keep it."""
        # An empty split has to be said, or the next page would open on the test split.
        changes = {"split": self.sent.get("split", "")} | changes
        kept = self.kept([key for key in keys if key not in changes])
        return "?" + urlencode([*changes.items(), *kept])

    def offer_system(self, key: str, blank: str) -> None:
        """One of the chosen systems. One that has just been unticked is forgotten."""
        names = [name for name in self.systems if name in self.sent.getlist("system", self.systems)]
        if self.sent.get(key) in set(self.systems) - set(names):
            del self.sent[key]
        self.offer(key, [("", blank), *named(names).items()])

    def described(self) -> list[str]:
        """The selection, in a few words each."""
        split, topic, unjudged, systems = (self.cleaned_data.get(key) for key in SELECTION)
        photos = [f"Split: {split}"] if split else []
        if topic:
            photos.append(f"Topic: {topic}")
        rule = UNJUDGED_CHOICES[unjudged or "skip"].lower()
        every = counted(len(self.systems), "system")
        return [
            *(photos or ["All photos"]),
            f"{len(set(systems))} of {every}" if systems else "Pooled systems",
            "With a budget"
            if self.has_budget and unjudged != "not-good"
            else f"Unjudged tags: {rule}",
        ]


class BrowseForm(ChoiceForm):
    tag = forms.CharField(required=False)
    photo_id = forms.CharField(label="Photo id", required=False)
    state = forms.ChoiceField(choices={"": "Any", **STATES}, required=False)
    a = forms.Field(label="Sort by the lead of")
    b = forms.Field(label="over")
    by = forms.Field(label="on")

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(study, query)
        for name in "ab":
            self.offer_system(name, "No system")
        self.measures = list(MeasuresInput().format_value(self["measure"].value()))
        self.offer("by", named(self.measures).items())

    def clean_tag(self) -> str:
        return clean(self.cleaned_data["tag"])


class TagsForm(ChoiceForm):
    contains = forms.CharField(label="Tag contains", required=False)
    of = forms.Field(label="System")
    sort = forms.ChoiceField(
        choices=named([sign + name for name in COLUMNS for sign in ("", "-")]),
        required=False,
    )

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(study, query)
        self.offer_system("of", "Each system")
