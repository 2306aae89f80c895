from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField

from judging.models import Account
from judging.people.options import Invitation, MemberChange
from judging.web.forms import EditForm
from judging.web.option_forms import Declared, OptionsForm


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
        again = self.cleaned_data.pop("again", None)
        if self.cleaned_data.get("password", again) != again:
            self.add_error("again", "The two passwords differ.")
        return self.cleaned_data


class FormWithTopics(OptionsForm[Declared]):
    def __init__(self, *arguments: Any, topics: Sequence[str], **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if topics:
            self.offer("topics", [(topic, topic) for topic in topics], many=True)
        else:
            del self.fields["topics"]


class MemberForm(FormWithTopics[MemberChange], EditForm):
    declaration, shown = MemberChange, ("role", "topics")

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.fields["role"].help_text = ""


class InviteForm(FormWithTopics[Invitation]):
    declaration, shown = Invitation, ("names", "role", "days", "topics")


class LinkForm(OptionsForm[Invitation]):
    declaration, shown = Invitation, ("days",)
