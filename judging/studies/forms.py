from collections.abc import Mapping
from typing import Any

from django import forms

from judging.studies.options import NAME_HELP, SETTINGS, StudySettings
from judging.web.forms import EditForm
from judging.web.option_forms import OptionsForm


class NewStudyForm(OptionsForm[StudySettings]):
    declaration, shown = StudySettings, ("slug", "depth", "overlap", "normalize", "own_tags")

    slug = forms.CharField(label="Name", max_length=50, help_text=NAME_HELP)


class SettingsForm(OptionsForm[StudySettings], EditForm):
    declaration, shown = StudySettings, SETTINGS
    widgets = {"state": forms.RadioSelect(), "instructions": forms.Textarea({"rows": 7})}

    def __init__(self, *arguments: Any, present: Mapping[str, Any], **keywords: Any) -> None:
        if not present["budget"]:
            self.shown = tuple(name for name in SETTINGS if name != "seed")
        super().__init__(*arguments, present=present, **keywords)


class DeletionForm(forms.Form):
    name = forms.CharField(
        label="Type the study’s name to confirm",
        widget=forms.TextInput(
            {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}
        ),
    )
