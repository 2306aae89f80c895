from django import forms

from judging.jobs.forms import JobForm
from judging.models.judgments import GRADES
from judging.quality.operations import IMPORT_JUDGMENTS
from judging.quality.options import ImportOptions


class JudgmentsForm(JobForm[ImportOptions]):
    operation = IMPORT_JUDGMENTS
    main, more = ("file",), ("assessor", "min_grade")

    file = forms.FileField(
        label="Judgments file",
        help_text=(
            "Qrels, or a table with photo_id, tag and grade: very good, good, not good and "
            "don’t know, or yes and no, or 1 and 0."
        ),
        allow_empty_file=True,
    )


class PhotoForm(forms.Form):
    photo = forms.SlugField()


class RulingForm(PhotoForm):
    # As hexadecimal, since a form would change the line breaks in a tag.
    tag = forms.RegexField(r"^([0-9a-f]{2})+\Z")
    grade = forms.ChoiceField(choices=GRADES, required=False)
