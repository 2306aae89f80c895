"""Forms whose fields come from an operation's declared options."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING
from typing import Any, Generic, TypeVar

from django import forms

from scoring.errors import InputError
from scoring.support.options import Option, Options, declared

Declared = TypeVar("Declared", bound=Options)

ONE_A_LINE = " One on each line."


class OptionsForm(forms.Form, Generic[Declared]):
    declaration: type[Declared]
    #: The keys of the options to show, and the names of the form's own fields, in order.
    shown: tuple[str, ...] = ()
    #: By key, where the usual widget would not do.
    widgets: dict[str, forms.Widget] = {}

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for option in declared(self.declaration).values():
            if option.key in self.shown:
                self.fields[option.key] = _field(option, self.widgets.get(option.key))
        self.order_fields(self.shown)

    def options(self) -> Declared:
        """Of a valid form. It raises `InputError` if they do not go together."""
        return self.declaration.of(self.cleaned_data)

    def offer(self, key: str, choices: Iterable[tuple[str, str]], *, many: bool = False) -> None:
        """Turn a field into a choice among what the study has."""
        old = self.fields[key]
        # A choice of one says in its entries what the help would.
        help_text = str(old.help_text).removesuffix(ONE_A_LINE) if many else ""
        common = {"label": old.label, "help_text": help_text, "required": False}
        self.fields[key] = _choice_field(list(choices), many, common)


class TextListField(forms.CharField):
    """Several items, typed as one text."""

    def __init__(self, split: Callable[[str], list[Any]], **keywords: Any) -> None:
        super().__init__(**keywords)
        self.split = split

    def clean(self, value: Any) -> list[Any] | None:
        try:
            return self.split(super().clean(value)) or None
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class PercentField(forms.IntegerField):
    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else percent / 100


class TextField(forms.CharField):
    def clean(self, value: Any) -> str:
        """Browsers send line ends as CR LF, which would make the same text look changed."""
        return str(super().clean(value)).replace("\r\n", "\n")


def _field(option: Option, widget: forms.Widget | None) -> forms.Field:
    default = None if option.default is MISSING else option.default
    common: dict[str, Any] = {
        "label": option.label or None,
        "help_text": option.help,
        "initial": default,
        "required": option.filled,
        "widget": widget,
    }
    if option.type is bool:
        return forms.BooleanField(**common)
    if option.choices is not None:
        return _choice_field(list(option.choices.items()), option.many, common)
    if option.many:
        common["initial"] = ", ".join(default or ())
        if not option.split:
            common["widget"] = forms.Textarea({"rows": 3})
            common["help_text"] += ONE_A_LINE
        return TextListField(option.split or _lines, **common)
    if option.type is str:
        # A list to choose from may offer a space.
        strip = not isinstance(widget, forms.Select)
        return TextField(max_length=option.longest, strip=strip, **common)
    if option.share:
        common.update(label=f"{option.label}, in percent", initial=round(100 * option.default))
        # 0 switches it off, where that is the default.
        return PercentField(min_value=1 if option.default else 0, max_value=99, **common)
    number = forms.IntegerField if option.type is int else forms.FloatField
    common["widget"] = forms.NumberInput({} if default is None else {"placeholder": default})
    return number(min_value=option.least, max_value=option.most, **common)  # type: ignore[arg-type]


def _choice_field(
    choices: list[tuple[str, str]], many: bool, common: dict[str, Any]
) -> forms.Field:
    if many:
        common["widget"] = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(choices=choices, **common)
    # "" may be a choice of its own. Otherwise nothing was chosen, and the default holds.
    is_choice = common.get("initial") == ""
    return forms.TypedChoiceField(choices=choices, empty_value="" if is_choice else None, **common)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
