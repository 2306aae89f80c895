"""The form that brings runs in."""

from dataclasses import replace

from django import forms

from judging.jobs.forms import JobForm
from judging.runs.operations import IDS_HELP, IMPORT_RUNS, ImportOptions
from judging.web.forms import SeveralFilesField


class RunsForm(JobForm[ImportOptions]):
    operation = IMPORT_RUNS
    main, more = ("files",), ("system", "ids", "tag_separator")

    files = SeveralFilesField(  # type: ignore[assignment]
        label="Run files",
        help_text="TREC runs, tables with photo_id and tag or tags, JSON or JSON Lines.",
        allow_empty_file=True,
    )
    ids = forms.FileField(label="Photo ids", required=False, help_text=IDS_HELP)

    def options(self) -> ImportOptions:
        return replace(super().options(), with_ids=bool(self.cleaned_data["ids"]))
