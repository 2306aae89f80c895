from django import forms

from judging.models import Study
from judging.models.studies import CONTEXT_FIELDS, MAX_DEPTH, MAX_OVERLAP


class PoolingForm(forms.Form):
    depth = forms.IntegerField(
        label="Pool depth",
        initial=10,
        min_value=1,
        max_value=MAX_DEPTH,
        help_text="How many of each system’s top tags are judged and scored.",
    )
    overlap = forms.IntegerField(
        label="Assessors per photo",
        initial=1,
        min_value=1,
        max_value=MAX_OVERLAP,
        help_text=(
            "Two or more let you measure agreement. With an even number, you settle the ties."
        ),
    )
    normalize = forms.ChoiceField(
        label="Tag normalising",
        choices=Study.Normalize,
        required=False,
        help_text=(
            "Whether spellings such as #Sunset and sunset count as one tag. "
            "Fixed once there are grades."
        ),
    )
    own_tags = forms.ChoiceField(
        label="Tags that the photo already has",
        choices=Study.OwnTags,
        initial=Study.OwnTags.KEEP,
        help_text=(
            "A system that repeats the owner’s tags wins too easily, if its task is to add tags."
        ),
    )


class NewStudyForm(PoolingForm):
    slug = forms.CharField(
        label="Name",
        max_length=50,
        help_text="Letters, digits, - and _. Assessors see it, so name no system.",
    )
    field_order = ["slug"]


class SettingsForm(PoolingForm):
    state = forms.ChoiceField(
        label="Judging",
        widget=forms.RadioSelect,
        choices={
            "open": "Open",
            "paused": "Paused: no new photos are handed out",
            "closed": "Closed: assessors can no longer give or change grades",
        },
    )
    overlap_share = forms.IntegerField(
        label="Share of photos with that many assessors, in percent",
        min_value=1,
        max_value=100,
        help_text="The other photos get one assessor.",
    )
    economy = forms.BooleanField(
        label="Economy judging",
        required=False,
        help_text=(
            "Ask only for tags that can change MRR, S@1, S@5 or P@5. "
            "The qrels are then less reusable."
        ),
    )
    assessors_choose_topics = forms.BooleanField(
        label="Assessors choose their topics",
        required=False,
        help_text="Unless you have set theirs.",
    )
    shown_fields = forms.MultipleChoiceField(
        label="Shown beside the photo",
        choices=CONTEXT_FIELDS,
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=(
            "Fixed once assessors have given grades. "
            "Many licences require the owner and the licence."
        ),
    )
    instructions = forms.CharField(
        max_length=20_000,
        widget=forms.Textarea({"rows": 7}),
        help_text="Plain text. Assessors read it before their first photo, above the scale.",
    )
    field_order = ["state", "depth", "overlap", "overlap_share", "economy", "normalize", "own_tags"]

    def clean_instructions(self) -> str:
        return str(self.cleaned_data["instructions"]).replace("\r\n", "\n")


class DeletionForm(forms.Form):
    name = forms.CharField(
        label="Type the study’s name to confirm",
        widget=forms.TextInput(
            {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}
        ),
    )
