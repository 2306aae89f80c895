"""An operation's options, declared once for its command, its form, its API route and its job.

They are the fields of a frozen dataclass that derives from `Options`, such as

    depth: int = option(10, "How many tags are pooled.", least=1, most=100)
"""

from argparse import ArgumentParser
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from types import UnionType
from typing import Any, Self, get_args, get_origin

from scoring.errors import InputError, quoted


class OptionError(InputError):
    """One option has a wrong value. A command or a form calls the option by its own name."""

    def __init__(self, option: "Option", fault: str) -> None:
        super().__init__(f"{option.key} {fault}")
        self.option, self.fault = option, fault


@dataclass(frozen=True, kw_only=True)
class Option:
    #: In flags, forms, requests and stored jobs. It is the attribute's name unless given.
    key: str
    #: `bool`, `int`, `float` or `str`. With `many`, the value is a list of these.
    type: type
    many: bool
    default: Any
    help: str
    #: On a form, where the key would not do.
    label: str = ""
    #: On the command line, where `--key` would not do.
    flags: Sequence[str] = ()
    metavar: str | None = None
    #: The values that are allowed, each with its text on a form.
    choices: Mapping[str, str] | None = None
    #: The limits of a number.
    least: float | None = None
    most: float | None = None
    #: The most characters of a text, or the most items of a list.
    longest: int | None = None
    #: It may not be empty.
    filled: bool = False
    #: From a list typed on one line to its items. Otherwise each item has a flag or a line.
    split: Callable[[str], list[Any]] | None = None
    #: A share from 0 to 1, which forms show in percent.
    share: bool = False

    @property
    def all_flags(self) -> Sequence[str]:
        return self.flags or [f"--{self.key.replace('_', '-')}"]

    def check(self, value: Any) -> None:
        if self.filled and value in ("", (), []):
            raise OptionError(self, "cannot be empty. Give a value.")
        if self.longest and (length := self._length(value)) > self.longest:
            size = f"{length:,} {'items' if self.many else 'characters'}"
            raise OptionError(self, f"has {size}. Give at most {self.longest:,}.")
        for item in value if self.many else [value]:
            if remedy := self._remedy(item):
                shown = quoted(item) if isinstance(item, str) else str(item).removesuffix(".0")
                raise OptionError(self, f"cannot be {shown}. {remedy}")

    def _length(self, value: Any) -> int:
        """One text of a list may hold several items, however it was sent."""
        if self.split and self.many and self.type is str:
            return sum(len(self.split(text)) for text in value)
        return len(value)

    def _remedy(self, item: Any) -> str | None:
        if self.choices is not None and item not in self.choices:
            return f"Use one of {', '.join(filter(None, self.choices))}."
        if self.type is int and isinstance(item, float) and not item.is_integer():
            return "Give a whole number."
        if self.share and not 0 <= item < 1:
            return "Give a share below 1, such as 0.5."
        # Put this way round, NaN is refused too.
        if (self.least is None or item >= self.least) and (self.most is None or item <= self.most):
            return None
        kind = "a whole number" if self.type is int else "a number"
        end = "up" if self.most is None else f"to {self.most:,}"
        return f"Give {kind} from {self.least:,} {end}."


def option(default: Any, help: str, **details: Any) -> Any:
    """A field of an `Options` dataclass. `details` are attributes of `Option`."""
    return field(default=default, metadata={"help": help, **details})


def named(names: Sequence[str]) -> dict[str, str]:
    """Choices that forms show as they are."""
    return {name: name for name in names}


@dataclass(frozen=True)
class Options:
    """Checks the declared limits. Rules between options go into a subclass's `__post_init__`."""

    def __post_init__(self) -> None:
        for name, declaration in declared(type(self)).items():
            if (value := getattr(self, name)) is not None:
                declaration.check(value)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From values by key. What is absent or None keeps its default; other keys are ignored."""
        given = {}
        for each in fields(cls):
            value = values.get(each.metadata.get("key", each.name))
            # An optional text that is left blank is not given.
            if value is not None and (value, each.default) != ("", None):
                given[each.name] = value
        return cls(**given)

    @classmethod
    def of_flags(cls, flags: Mapping[str, Any]) -> Self:
        """From what argparse made of the flags that `add_flags` gave it."""
        values = dict(flags)
        for each in declared(cls).values():
            if each.split and (texts := values.get(each.key)):
                values[each.key] = [item for text in texts for item in each.split(text)]
        try:
            return cls.of(values)
        except OptionError as error:
            raise InputError(f"{error.option.all_flags[-1]} {error.fault}") from None


def declared(options: type[Options]) -> dict[str, Option]:
    """By attribute name. A field that was not made by `option` is offered to no user."""
    found = {}
    for each in fields(options):
        if each.metadata:
            kind: Any = get_args(each.type)[0] if isinstance(each.type, UnionType) else each.type
            many = get_origin(kind) is Sequence
            details = {"key": each.name, "type": get_args(kind)[0] if many else kind}
            found[each.name] = Option(**(details | each.metadata), many=many, default=each.default)
    return found


def add_flags(parser: ArgumentParser, options: type[Options], *names: str) -> None:
    """Add a flag for each of the named options, or else for all."""
    for name in names or declared(options):
        each = declared(options)[name]
        details = _flag_details(each)
        parser.add_argument(*each.all_flags, dest=each.key, help=_flag_help(each), **details)


def _flag_details(each: Option) -> dict[str, Any]:
    if each.type is bool:
        return {"action": "store_true"}
    details: dict[str, Any] = {"metavar": each.metavar}
    if each.choices:
        details["choices"] = [choice for choice in each.choices if choice]
    if each.type is not str and not each.split:
        details["type"] = number if each.type is int else float
        details["metavar"] = "SHARE" if each.share else each.metavar or "N"
    if each.default is MISSING and not each.many:
        return details | {"required": True}
    return details | ({"action": "append"} if each.many else {"default": each.default})


def _flag_help(each: Option) -> str:
    text = each.help
    if each.many:
        text += " May be repeated."
    if each.type is not bool and each.default not in (MISSING, None, "", ()):
        text += f" Default: {', '.join(each.default) if each.many else each.default}."
    return text.replace("%", "%%")


def number(text: str) -> float:
    """An int where it is whole, since scripts also write 10 as `10.0`."""
    if text.removeprefix("-").isdecimal():
        return int(text)
    value = float(text)
    return int(value) if value.is_integer() else value
