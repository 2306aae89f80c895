from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from judging.crowd import outlook
from judging.crowd.calls import call_link, open_call, prolific_link
from judging.crowd.options import CallOptions
from judging.management.base import TagpoolCommand
from judging.studies.editing import find_study
from scoring.errors import counted, printable
from scoring.read.text.source import Source
from scoring.support.options import add_flags, declared

MOST_CONSENT_BYTES = 1 << 20


def _plain_text(source: Source) -> str:
    remedy = "Save the text as a plain text file."
    if source.binary:
        raise source.error(f"this is {source.binary}. {remedy}")
    source.require_content()
    text = source.read_text(MOST_CONSENT_BYTES)
    if text.startswith("{\\rtf"):
        raise source.error(f"this is rich text (RTF). {remedy}")
    return "\n".join(line.rstrip() for line in text.splitlines())


class Command(TagpoolCommand):
    help = "Open a call for paid workers or a class, and print its link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        add_flags(
            parser, CallOptions, *(name for name in declared(CallOptions) if name != "consent")
        )
        text = f"A text file. {declared(CallOptions)['consent'].help}"
        parser.add_argument("--consent", metavar="FILE", type=Path, help=text)
        parser.add_argument(
            "--encoding", metavar="NAME", help="Of that file, if it is not Unicode."
        )

    def handle(self, **flags: Any) -> None:
        study = find_study(flags["study"])
        if flags["consent"]:
            source = Source(flags["consent"], encoding=flags["encoding"])
            flags["consent"] = _plain_text(source)
        call = open_call(study=study, options=CallOptions.of_flags(flags))
        self.stdout.write(call_link(call))
        notes = [f"For Prolific: {prolific_link(call)}"]
        if call.completion_code:
            notes.append(f"Completion code: {printable(call.completion_code)}")
        minutes, places = outlook.estimate(study, call.quota, call.checks)
        if minutes and places:
            notes.append(
                f"Expect about {counted(minutes, 'minute')} for each worker. Finishing the study "
                f"takes about {counted(places, 'place')}."
            )
        for note in [*notes, *outlook.about_checks(study, call.quota, call.checks)]:
            self.stderr.write(note, str)
        for warning in outlook.call_warnings(study):
            self.warn(warning)
