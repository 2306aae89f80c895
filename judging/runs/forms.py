"""The forms that bring runs and predictions in."""

from django import forms

from judging.jobs.forms import JobForm
from judging.runs.operations import IMPORT_PREDICTIONS, IMPORT_RUNS
from judging.runs.options import ImportOptions, PredictionOptions
from judging.web.forms import SeveralFilesField


class RunsForm(JobForm[ImportOptions]):
    operation = IMPORT_RUNS
    main, more = ("files",), ("system", "ids", "vocabulary", "tag_separator")

    files = SeveralFilesField(  # type: ignore[assignment]
        label="Run files",
        help_text=(
            "TREC runs, tables, JSON, a matrix of scores, or a tagging service’s responses. "
            "For a folder, upload a zip."
        ),
        allow_empty_file=True,
    )


class PredictionsForm(JobForm[PredictionOptions]):
    operation = IMPORT_PREDICTIONS
    main, more = ("file",), ("model", "ids", "vocabulary", "tag_separator")

    file = forms.FileField(
        label="Predictions",
        help_text="A table of photo_id, tag and score, or any other layout that runs have.",
        allow_empty_file=True,
    )
