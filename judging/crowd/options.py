"""The options of a call, and of what an admin does about a worker."""

import re
from dataclasses import MISSING, dataclass

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from judging.models import Study
from scoring.support.options import OptionError, Options, declared, option

DEFAULT_CONSENT = (
    "Taking part is voluntary, and you may stop at any time. Your grades may be published for "
    "research, without your id. To have your id or your grades erased, write to whoever gave you "
    "this link."
)
USUAL_CHECKS, USUAL_CHECKS_A_PHOTO, MOST_CHECKS_A_PHOTO = 10, 2, 5
STATES = {
    Study.State.OPEN.value: "Open",
    Study.State.PAUSED.value: "Paused: nobody new gets in, and those at work go on",
    Study.State.CLOSED.value: "Closed: those at work get no further photo, and get their code",
}


@dataclass(frozen=True, kw_only=True)
class CallOptions(Options):
    quota: int = option(
        MISSING,
        "Passed photos do not count.",
        label="Photos for each worker",
        metavar="PHOTOS",
        least=1,
        most=1000,
        filled=True,
    )
    places: int = option(
        MISSING,
        "How many workers may take part. You can add more later.",
        metavar="WORKERS",
        least=1,
        most=10_000,
        filled=True,
    )
    checks: int | None = option(
        None,
        "Tags with a known answer, hidden among each worker’s photos. By default "
        f"{USUAL_CHECKS}, or {USUAL_CHECKS_A_PHOTO} a photo if that is fewer.",
        least=0,
        most=200,
    )
    completion_code: str = option(
        "",
        "Shown to a worker at the end. With neither a code nor a URL, Tagpool makes up a code.",
        metavar="CODE",
        longest=200,
    )
    completion_url: str = option(
        "",
        "Where a worker is sent at the end.",
        label="Completion URL",
        metavar="URL",
        longest=2000,
    )
    id_parameter: str = option(
        "PROLIFIC_PID",
        "The parameter of the link that holds a worker’s id. Without it, the page asks them.",
        metavar="NAME",
        longest=50,
        filled=True,
    )
    consent: str = option(
        DEFAULT_CONSENT,
        "What workers agree to. The page adds what the work is, how long it takes and what is "
        "stored. Say here who you are, and how to reach you.",
        label="Consent text",
        longest=20_000,
        filled=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.checks and self.checks > (most := MOST_CHECKS_A_PHOTO * self.quota):
            remedy = f"Give at most {most:,}, which is {MOST_CHECKS_A_PHOTO} for each photo."
            raise self._wrong("checks", f"would give the checks away. {remedy}")
        if not re.fullmatch(r"[A-Za-z][\w.-]*", self.id_parameter, re.ASCII):
            remedy = "Use letters, digits, _, - and ., as in PROLIFIC_PID or workerId."
            raise self._wrong("id_parameter", f"cannot be a parameter’s name. {remedy}")
        if not self.consent.strip():
            raise self._wrong("consent", "cannot be empty. Give a value.")
        if not self.completion_code.isprintable():
            raise self._wrong("completion_code", "must be on one line. Copy just the code.")
        try:
            if self.completion_url:
                URLValidator(["http", "https"])(self.completion_url)
        except ValidationError:
            remedy = "Copy all of it, from https:// on."
            raise self._wrong("completion_url", f"is not a web address. {remedy}") from None

    def _wrong(self, name: str, fault: str) -> OptionError:
        return OptionError(declared(CallOptions)[name], fault)

    @property
    def check_count(self) -> int:
        usual = min(USUAL_CHECKS, USUAL_CHECKS_A_PHOTO * self.quota)
        return usual if self.checks is None else self.checks


@dataclass(frozen=True, kw_only=True)
class CallSettings(CallOptions):
    state: str = option("open", "Whether workers can join.", choices=STATES)


#: What can change once a call is open. The rest would make its workers' work unequal.
CHANGEABLE = ("state", "places", "completion_code", "completion_url", "consent")


@dataclass(frozen=True, kw_only=True)
class WorkerChange(Options):
    excluded: bool = option(
        MISSING, "Leave their grades out of the results, and ask others for those tags."
    )


@dataclass(frozen=True, kw_only=True)
class Erasure(Options):
    delete_grades: bool = option(False, "Also delete their grades. Others are asked for the tags.")
