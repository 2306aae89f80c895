"""No stale page overwrites newer work: a form sends back what its page showed, as `seen`.

A service compares that with what is stored, inside its transaction. Commands and the API name just
what they want changed, and pass None.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

from scoring.errors import InputError, quoted


class Outdated(InputError):
    """Both this page and someone else changed a field. `edits` are all of this page's changes."""

    def __init__(self, problem: str, edits: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.edits = edits


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def require_seen(seen: str | None, present: str, what: str) -> None:
    if seen is not None and seen != present:
        raise InputError(
            f"{what} changed after you opened the page, so nothing was done. "
            "Look again, and repeat it if you still mean to."
        )


def own_edits(
    row: object, wanted: Mapping[str, Any], seen: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Those of a form's values that its user changed. The others may have been changed since."""
    if seen is None:
        return dict(wanted)
    edits = {name: value for name, value in wanted.items() if value != seen.get(name)}
    clashes = [
        f"{name.replace('_', ' ')} to {_shown(getattr(row, name))}"
        for name, value in edits.items()
        if getattr(row, name) not in (value, seen.get(name))
    ]
    if clashes:
        raise Outdated(
            f"Nothing was saved: after you opened the page, someone set {' and '.join(clashes)}. "
            "Your changes are still in the form. Save again to overrule theirs.",
            edits,
        )
    return edits


def _shown(value: object) -> str:
    return quoted(", ".join(value) if isinstance(value, list) else str(value))
