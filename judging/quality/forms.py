from django import forms

from judging.models.judgments import GRADES


class JudgmentsForm(forms.Form):
    file = forms.FileField(
        label="Judgments file",
        help_text=(
            "Qrels, or a table with photo_id, tag and grade (very good, good, not good, "
            "don’t know)."
        ),
        allow_empty_file=True,
    )
    assessor = forms.CharField(
        label="Assessor’s name",
        required=False,
        max_length=100,
        help_text="Who gave all these grades. Leave it empty if the table has an assessor column.",
    )


class RulingForm(forms.Form):
    photo = forms.SlugField()
    # As hexadecimal, since a form would change the line breaks in a tag.
    tag = forms.RegexField(r"^([0-9a-f]{2})+\Z")
    grade = forms.ChoiceField(choices=GRADES, required=False)
