"""The form that brings runs in."""

from django import forms

from judging.web.forms import SeveralFilesField, tag_separator_field


class RunsForm(forms.Form):
    files = SeveralFilesField(  # type: ignore[assignment]
        label="Run files",
        help_text="TREC runs, tables with photo_id and tag or tags, JSON or JSON Lines.",
        allow_empty_file=True,
    )
    system = forms.CharField(
        label="System’s name",
        required=False,
        max_length=100,
        help_text="For one file. Otherwise the file gives it.",
    )
    ids = forms.FileField(
        label="Photo ids", required=False, help_text="For runs that are one line of tags per photo."
    )
    tag_separator = tag_separator_field()
