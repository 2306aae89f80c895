from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from judging.crowd.options import CHANGEABLE, CallOptions, CallSettings
from judging.crowd.practice import LONGEST_REASON, Known
from judging.models.judgments import GRADES
from judging.web.forms import EditForm
from judging.web.option_forms import OptionsForm
from scoring.core.grades import Grade

USES = [
    ("practice", "Practice: each worker sees these tags first, and then your answers and reasons"),
    ("checks", "Checks: hidden among each worker’s photos"),
]


class NewCallForm(OptionsForm[CallOptions]):
    declaration = CallOptions
    shown = (
        *("quota", "places", "checks", "completion_code", "completion_url", "id_parameter"),
        "consent",
    )
    widgets = {"consent": forms.Textarea({"rows": 5})}


class CallForm(OptionsForm[CallSettings], EditForm):
    declaration, shown = CallSettings, CHANGEABLE
    widgets = {"state": forms.RadioSelect(), **NewCallForm.widgets}

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.fields["state"].required = True
        self.fields["completion_code"].help_text = "Shown to a worker at the end."
        self.fields["places"].help_text = "Raise the number to let more workers in."


class AnswersForm(forms.Form):
    """A grade and a reason for each of a photo's tags."""

    use = forms.ChoiceField(label="Use them for", choices=USES, widget=forms.RadioSelect)

    def __init__(
        self, *arguments: Any, tags: Sequence[str], known: Mapping[str, Known], **keywords: Any
    ) -> None:
        super().__init__(*arguments, **keywords)
        self.tags = tags
        choices = [("", "No answer"), *((value, label.capitalize()) for value, label in GRADES)]
        for index, tag in enumerate(tags):
            grade, reason = known.get(tag, ("", ""))
            self.fields[f"grade{index}"] = forms.ChoiceField(
                choices=choices, required=False, initial=str(grade)
            )
            attributes = {"placeholder": "Reason, for practice", "aria-label": f"Reason for {tag}"}
            self.fields[f"reason{index}"] = forms.CharField(
                max_length=LONGEST_REASON,
                required=False,
                initial=reason,
                widget=forms.TextInput(attributes),
            )

    def rows(self) -> list[tuple[str, forms.BoundField, forms.BoundField]]:
        return [(tag, self[f"grade{n}"], self[f"reason{n}"]) for n, tag in enumerate(self.tags)]

    def answers(self) -> dict[str, Known]:
        given = self.cleaned_data
        return {
            tag: Known(Grade(given[f"grade{index}"]), given[f"reason{index}"])
            for index, tag in enumerate(self.tags)
            if given[f"grade{index}"]
        }
