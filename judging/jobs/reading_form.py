"""The preview's choice of another way to read the same uploads."""

from typing import Any

from django import forms

from judging.jobs.forms import SEPARATORS, hint_field
from judging.jobs.operations import operations
from judging.models import Job
from judging.web.option_forms import OptionsForm
from scoring.read.given.options import RUN_ROLES, ReadOptions
from scoring.read.layouts.table import LAYOUTS

FIND_OUT = SEPARATORS[""]
NO_RUNS = ("qrels", "judgments")
ROLE_LABELS = {"tag": "One tag", "tags": "Several tags"}


class ReadingForm(OptionsForm[ReadOptions]):
    shown = ("tag_separator", "encoding", "min_grade")
    widgets = {"tag_separator": forms.Select(choices=SEPARATORS.items())}

    def __init__(self, job: Job, *arguments: Any) -> None:
        operation, given = operations()[job.kind], ReadOptions.of(job.options)
        self.declaration = operation.options
        initial = {f"column_{role}": name for role, name in given.columns.items()}
        super().__init__(*arguments, initial=job.options | initial)
        self.readings = job.summary["readings"]
        layouts = self._layouts(NO_RUNS if operation.column_roles == RUN_ROLES else ())
        self.fields["layout"] = forms.ChoiceField(choices=layouts, required=False)
        self.fields.update({k: hint_field(k) for k in operation.hint_files if k != "photos"})
        self.fields["tag_separator"].help_text = ""
        # The readers' messages name flags.
        for name, field in self.fields.items():
            flag = "photos" if name == "ids" else name.replace("_", "-")
            field.label = f"{field.label or name.capitalize()} (--{flag})"
        columns = [column for reading in self.readings for column in reading["columns"]]
        self.roles = operation.column_roles if columns else ()
        for role in self.roles:
            self.fields[f"column_{role}"] = _column_field(role, columns)

    def column_fields(self) -> list[forms.BoundField]:
        return [self[f"column_{role}"] for role in self.roles]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith(("layout", "column_"))]

    def changes(self) -> dict[str, Any]:
        """Of a valid form: the job's new options."""
        names = {role: self.cleaned_data[f"column_{role}"] for role in self.roles}
        column = [f"{role}={name}" for role, name in names.items() if name]
        others = {key: self.cleaned_data[key] for key in self.shown if key in self.fields}
        return others | {"layout": self.cleaned_data["layout"], "column": column}

    def _layouts(self, left_out: tuple[str, ...]) -> list[tuple[str, Any]]:
        fitting = {name for each in self.readings for name in (each["layout"], *each["others"])}
        groups: dict[str, list[tuple[str, str]]] = {"These fit": [], "Others": []}
        for name, layout in LAYOUTS.items():
            if name not in left_out:
                group = "These fit" if name in fitting else "Others"
                groups[group].append((name, f"{name}: {layout.summary}"))
        return [("", FIND_OUT), *((title, group) for title, group in groups.items() if group)]


def _column_field(role: str, columns: list[tuple[str, str | None]]) -> forms.ChoiceField:
    found = [name for name, understood in columns if understood == role]
    choices = {"": f"As found: {found[0] if found else 'none'}"}
    choices.update((name, name) for name, _ in columns if name)
    label = ROLE_LABELS.get(role) or role.replace("_", " ").capitalize()
    return forms.ChoiceField(label=label, choices=list(choices.items()), required=False)
