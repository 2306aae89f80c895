"""What the forms that start a job share."""

from typing import Any

from django import forms

from judging.jobs.lifecycle import start_job
from judging.jobs.operations import Declared, Operation
from judging.models import Job, Member
from judging.web.option_forms import OptionsForm
from judging.web.pages import refusal_shown

SEPARATORS = {
    "": "Find out from the file",
    ",": "Comma",
    ";": "Semicolon",
    "|": "Vertical bar",
    " ": "White space",
}


class JobForm(OptionsForm[Declared]):
    operation: Operation[Declared]
    #: The fields that are in view, and those that are folded away.
    main: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    widgets = {"tag_separator": forms.Select(choices=SEPARATORS.items())}

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.declaration, self.shown = self.operation.options, self.main + self.more
        super().__init__(*arguments, **keywords)

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.main]

    def more_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.more]

    def unfolded(self) -> bool:
        return any(name not in self.main for name in self.errors)

    def uploaded(self) -> list[Any]:
        """The files of all its file fields, in order."""
        files = []
        for name, field in self.fields.items():
            if isinstance(field, forms.FileField) and (sent := self.cleaned_data[name]):
                files += sent if isinstance(sent, list) else [sent]
        return files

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
                    review=self.needs_review(),
                )
        return None
