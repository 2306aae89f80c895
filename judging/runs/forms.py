"""The form that brings runs in."""

from judging.jobs.forms import JobForm
from judging.runs.operations import IMPORT_RUNS
from judging.runs.options import ImportOptions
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
