"""How forms are drawn, the form that edits what is stored, and the field for several files."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    form_template_name = "judging/web/form.html"
    field_template_name = "judging/web/field.html"


class EditForm(forms.Form):
    """Shows the `present` values with any `edits` on top, and sends the former back as `seen`."""

    seen = forms.JSONField(widget=forms.HiddenInput, required=False)

    def __init__(
        self,
        *arguments: Any,
        present: Mapping[str, Any],
        edits: Mapping[str, Any] | None = None,
        **keywords: Any,
    ) -> None:
        super().__init__(*arguments, **keywords)
        self.initial = {**present, **(edits or {}), "seen": present}

    def clean_seen(self) -> dict[str, Any] | None:
        seen = self.cleaned_data["seen"]
        return seen if isinstance(seen, dict) else None


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for file in (clean_one(file, initial) for file in data or [None]) if file]
