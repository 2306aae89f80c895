"""The commands, with their arguments, flags, choices and defaults, and the variables they read."""

import argparse
import os
from contextlib import suppress
from unittest import mock

from django.core.management import BaseCommand, get_commands

from tests.promises.facts import literal
from tests.promises.in_process import tagpool

#: Of Django's own commands, the manual names only these, with these flags.
FROM_DJANGO = {"check": {"--deploy"}, "migrate": set()}
COUNTS = {
    0: ["no value"],
    None: ["one value"],
    1: ["one value"],
    "?": ["no value", "one value"],
    "+": ["one value", "several values"],
    "*": ["no value", "one value", "several values"],
}


def variable_names():
    """Call it before Django is set up, since the settings are read only once."""
    read = set()
    look_up = type(os.environ).__getitem__

    def noting(environment, name):
        read.add(name)
        return look_up(environment, name)

    with mock.patch.object(type(os.environ), "__getitem__", noting):
        tagpool("check")
    names = {name for name in read if name.startswith("TAGPOOL_")}
    # Running this command would ask Flickr.
    if "FLICKR_API_KEY" in tagpool("fetch_flickr", "--help"):
        names.add("FLICKR_API_KEY")
    return {"environment": names}


def command_names():
    own = [name for name, app in get_commands().items() if app.partition(".")[0] == "judging"]
    record = {"tagpool": set()}
    for flag in ("--help", "-h", "help", "--version", "version"):
        with suppress(AssertionError):
            tagpool(flag)
            record["tagpool"].add(flag)
    for command in {"score", *FROM_DJANGO, *own}:
        record[f"tagpool {command}"] = set(_command_facts(command))
    return record


def _command_facts(command):
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help:
        tagpool(command, "--help")
    actions = print_help.call_args.args[0]._actions
    djangos_flags = BaseCommand().create_parser("tagpool", command)._option_string_actions
    for action in actions:
        for flag in action.option_strings:
            if flag in FROM_DJANGO.get(command, [flag]) and flag not in djangos_flags:
                yield from _argument_facts(flag, action)
    if command not in FROM_DJANGO:
        positionals = [action for action in actions if not action.option_strings]
        for number, action in enumerate(positionals, 1):
            yield from _argument_facts(f"argument {number}", action)


def _argument_facts(name, action):
    for count in COUNTS.get(action.nargs, [f"{action.nargs} values"]):
        yield f"{name} takes {count}"
    if action.required and action.nargs != "*":
        yield f"needs {name}"
    if isinstance(action, argparse._AppendAction):
        yield f"{name} may be repeated"
    if _takes_fractions(action):
        yield f"{name} takes fractions"
    for choice in action.choices or ():
        yield f"{name} may be {literal(choice)}"
    # An empty default only says that the flag was not given.
    if action.default is not False and action.default not in (None, "", [], (), argparse.SUPPRESS):
        yield f"{name} defaults to {literal(action.default)}"


def _takes_fractions(action):
    for text in ("0.5", "1.5"):
        with suppress(ValueError, argparse.ArgumentTypeError):
            if action.type and action.type(text) == float(text):
                return True
    return False
