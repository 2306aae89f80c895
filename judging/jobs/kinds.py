"""The kinds of background job."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judging.models import Member, Role, Study
from scoring.support.progress import Progress


@dataclass(frozen=True)
class JobKind:
    title: str
    role: Role
    #: The dotted path of a function from `JobInput` to `Summary`.
    work: str
    #: The URL name of the page where the job starts, and to which its page leads back.
    page: str
    #: If set, the job first runs dry, and a button with this text confirms it.
    confirm: str = ""


KINDS = {
    "import_photos": JobKind(
        "Import photos", Role.ADMIN, "judging.jobs.setup.photos", "photos", "Import these photos"
    ),
    "import_runs": JobKind(
        "Import runs", Role.RESEARCHER, "judging.jobs.setup.runs", "runs", "Import these runs"
    ),
    "import_judgments": JobKind(
        "Import judgments",
        Role.ADMIN,
        "judging.jobs.setup.judgments",
        "judgments",
        "Import these grades",
    ),
    "pool": JobKind("Pool", Role.ADMIN, "judging.jobs.setup.pool", "pool", "Pool these tags"),
    "recommend": JobKind(
        "Baseline runs",
        Role.RESEARCHER,
        "judging.systems.jobs.recommend",
        "recommend",
        "Store these runs",
    ),
    "tune": JobKind(
        "Tune the baselines",
        Role.RESEARCHER,
        "judging.systems.jobs.tune",
        "tune",
        "Store the tuned runs",
    ),
    "sample": JobKind(
        "Draw a sample", Role.ADMIN, "judging.systems.jobs.sample", "sample", "Import this sample"
    ),
}


@dataclass
class JobInput:
    study: Study
    member: Member
    #: What the job was started with, and True for each confirmation that was given.
    options: dict[str, Any]
    dry_run: bool
    progress: Progress
    #: A scratch folder that holds the uploads and nothing else. Their names there are safe forms of
    #: the users' own.
    folder: Path
    files: list[Path] = field(default_factory=list)
