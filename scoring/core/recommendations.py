"""What the built-in recommenders return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Recommendations:
    #: By strategy name, then photo id: the ranked tags.
    runs: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    #: By strategy name: `strategy`, `parameters`, `corpus`, `once_per_owner`; after tuning also
    #: `tuned_on`, and from images `model` and `learnt_from`.
    provenance: dict[str, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: Each photo that was skipped for want of a usable image.
    problems: list[str] = field(default_factory=list)


def ranks_the_answers(provenance: Mapping[str, Any]) -> bool:
    """Whether a zero-shot run took its vocabulary from the gold tags of all the photos."""
    return "prompt" in provenance and provenance.get("learnt_from") == "all gold tags"


def joined(parts: Sequence[Recommendations], names: Sequence[str]) -> Recommendations:
    """The runs stand in the order of `names`."""
    holders = {name: part for part in parts for name in part.runs}
    return Recommendations(
        {name: holders[name].runs[name] for name in names},
        {name: holders[name].provenance[name] for name in names},
        [note for part in parts for note in part.notes],
        [warning for part in parts for warning in part.warnings],
        [problem for part in parts for problem in part.problems],
    )
