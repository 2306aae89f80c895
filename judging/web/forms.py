"""How forms are drawn."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    form_template_name = "judging/web/form.html"
    field_template_name = "judging/web/field.html"


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for file in (clean_one(file, initial) for file in data or [None]) if file]


def tag_separator_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="What separates tags in one cell",
        required=False,
        choices={
            "": "Find out from the file",
            ",": "Comma",
            ";": "Semicolon",
            "|": "Vertical bar",
            " ": "White space",
        },
    )


class FoldedForm(forms.Form):
    """Shows the fields in `main`, and folds those in `more` away."""

    main: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    tag_separator = tag_separator_field()

    def main_fields(self) -> Iterator[forms.BoundField]:
        return (self[name] for name in self.main)

    def more_fields(self) -> Iterator[forms.BoundField]:
        return (self[name] for name in self.more)

    def unfolded(self) -> bool:
        return self.is_bound and any(name not in self.main for name in self.errors)

    def options(self) -> dict[str, Any]:
        """May raise `InputError`."""
        return {name: value for name, value in self.cleaned_data.items() if name != "uploads"}
