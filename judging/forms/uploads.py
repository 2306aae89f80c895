from django import forms

from judging.web.forms import SeveralFilesField, tag_separator_field


class PhotosForm(forms.Form):
    # An empty file is left to the readers, which list it among the broken ones.
    files = SeveralFilesField(  # type: ignore[assignment]
        label="Images, a table, Flickr responses, or a zip of them",
        help_text="A table needs a photo_id column, and may have image, title, description, owner, tags, gold_tags, "
        "page_url, licence, topic and split. For more than 500 files, upload a zip.",
        allow_empty_file=True,
    )
    tag_separator = tag_separator_field()


class RunsForm(forms.Form):
    files = SeveralFilesField(  # type: ignore[assignment]
        label="Run files",
        help_text="TREC runs, tables with photo_id and tag or tags, JSON or JSON Lines.",
        allow_empty_file=True,
    )
    system = forms.CharField(
        label="System’s name", required=False, max_length=100, help_text="For one file. Otherwise the file gives it."
    )
    ids = forms.FileField(label="Photo ids", required=False, help_text="For runs that are one line of tags per photo.")
    tag_separator = tag_separator_field()


class JudgmentsForm(forms.Form):
    file = forms.FileField(
        label="Judgments file",
        help_text="Qrels, or a table with photo_id, tag and grade (very good, good, not good, don’t know).",
        allow_empty_file=True,
    )
    assessor = forms.CharField(
        label="Assessor’s name",
        required=False,
        max_length=100,
        help_text="Who gave all these grades. Leave it empty if the table has an assessor column.",
    )
