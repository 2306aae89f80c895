"""Bodies and queries whose fields come from an operation's declared options."""

from dataclasses import MISSING
from typing import Any

from rest_framework import serializers

from judging.web.api.parsing import MAX_ITEMS, Input, Number
from scoring.support.options import Option, Options, declared


class OptionsInput(Input):
    declaration: type[Options] = Options
    #: The keys of the options that it takes. By default all.
    only: tuple[str, ...] = ()
    #: For a change to something stored, where an absent option must not become its default.
    has_defaults = True
    #: The keys of the options that such a change can take away.
    may_be_null: tuple[str, ...] = ()

    def get_fields(self) -> dict[str, Any]:
        options = declared(self.declaration).values()
        taken = [option for option in options if not self.only or option.key in self.only]
        return super().get_fields() | {option.key: self._field(option) for option in taken}

    def _field(self, option: Option) -> Any:
        common = {
            "help_text": option.help,
            "required": self.has_defaults and option.default is MISSING,
        }
        if self.has_defaults and option.default not in (MISSING, None, "", ()):
            common["default"] = list(option.default) if option.many else option.default
        if option.key in self.may_be_null:
            common["allow_null"] = True
        if not option.many:
            return _single_field(option, common)
        return serializers.ListField(
            child=_single_field(option, {}),
            allow_empty=not option.filled,
            max_length=option.longest or MAX_ITEMS,
            **common,  # type: ignore[arg-type]
        )


def _single_field(option: Option, common: dict[str, Any]) -> Any:
    if option.type is bool:
        return serializers.BooleanField(**common)
    if option.choices is not None:
        choices = [choice for choice in option.choices if choice]
        return serializers.ChoiceField(choices, allow_blank="" in option.choices, **common)
    if option.type is str:
        if option.longest and not option.many:
            common["max_length"] = option.longest
        may_be_blank = not option.filled and not option.many
        return serializers.CharField(trim_whitespace=False, allow_blank=may_be_blank, **common)
    number = serializers.IntegerField if option.type is int else Number
    return number(min_value=option.least, max_value=option.most, **common)  # type: ignore[arg-type]
