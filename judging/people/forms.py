from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField

from judging.models import Account
from judging.people.members import MAX_LINK_DAYS

MAX_INVITED = 500
ROLES = {
    "assessor": "Assessor: judges, and sees nothing else",
    "researcher": "Researcher: adds runs, reads reports, exports",
    "admin": "Admin: everything in this study",
}


class MemberForm(forms.Form):
    role = forms.ChoiceField(choices=ROLES, initial="assessor")

    def __init__(self, *args: Any, topics: Sequence[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if topics:
            self.fields["topics"] = forms.MultipleChoiceField(
                label="Topics that they know",
                help_text="Tick none for all topics.",
                choices=[(topic, topic) for topic in topics],
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )


class LinkForm(forms.Form):
    days = forms.IntegerField(
        label="Days until the link expires",
        help_text="Leave it empty for a link that lasts.",
        required=False,
        min_value=1,
        max_value=MAX_LINK_DAYS,
    )


class InviteForm(MemberForm, LinkForm):
    names = forms.CharField(
        help_text="One per line. Tagpool sends no mail: you get a link for each, to pass on.",
        widget=forms.Textarea({"rows": 3}),
    )
    field_order = ["names", "role"]

    def clean_names(self) -> list[str]:
        names = [line for line in self.cleaned_data["names"].splitlines() if line.strip()]
        if len(names) > MAX_INVITED:
            raise forms.ValidationError(f"Invite at most {MAX_INVITED} people at a time.")
        return names


class NewPasswordForm(forms.Form):
    """A username and a first password."""

    username = UsernameField(max_length=150, validators=[Account.username_validator])
    password = forms.CharField(
        strip=False,
        help_text="At least 10 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
    )
    again = forms.CharField(
        label="Password again",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean(self) -> dict[str, Any]:
        if "password" in self.cleaned_data and self.cleaned_data[
            "password"
        ] != self.cleaned_data.get("again"):
            self.add_error("again", "The two passwords differ.")
        self.cleaned_data.pop("again", None)
        return self.cleaned_data
