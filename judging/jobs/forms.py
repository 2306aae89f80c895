"""What the forms that start a job share."""

from typing import Any

from django import forms

from judging.jobs.lifecycle import start_job
from judging.jobs.operations import HINT_FILES, Declared, Operation
from judging.jobs.uploads import HintFiles
from judging.models import Job, Member
from judging.web.option_forms import OptionsForm
from judging.web.pages import refusal_shown

SEPARATORS = {
    "": "Find out from the file",
    ",": "Comma",
    ";": "Semicolon",
    "|": "Vertical bar",
    " ": "White space",
    "tab": "Tab",
    "list": 'A list, such as ["sea", "sun"]',
}


def hint_field(kind: str) -> forms.FileField:
    label = "Vocabulary" if kind == "vocabulary" else "Photo ids"
    return forms.FileField(label=label, required=False, help_text=HINT_FILES[kind])


def sent_hint_files(form: forms.Form) -> HintFiles:
    return {kind: file for kind in HINT_FILES if (file := form.cleaned_data.get(kind))}


class JobForm(OptionsForm[Declared]):
    operation: Operation[Declared]
    #: The fields that are in view, and those that are folded away.
    main: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    widgets = {"tag_separator": forms.Select(choices=SEPARATORS.items())}

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.declaration, self.shown = self.operation.options, self.main + self.more
        super().__init__(*arguments, **keywords)
        self.fields.update({name: hint_field(name) for name in self.shown if name in HINT_FILES})

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.main]

    def more_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.more]

    def unfolded(self) -> bool:
        return any(name not in self.main for name in self.errors)

    def uploaded(self) -> list[Any]:
        """The files to read, which the form's first file field holds."""
        name = next(n for n, field in self.fields.items() if isinstance(field, forms.FileField))
        sent = self.cleaned_data[name]
        return sent if isinstance(sent, list) else [sent]

    def needs_review(self) -> bool:
        return True

    def start(self, member: Member) -> Job | None:
        """Start the job if the form was sent and is sound. Otherwise the form shows why not."""
        if self.is_valid():
            with refusal_shown(self):
                return start_job(
                    member=member,
                    operation=self.operation,
                    options=self.options(),
                    files=self.uploaded(),
                    hint_files=sent_hint_files(self),
                    review=self.needs_review(),
                )
        return None
