"""What a person, a system or a token may be called."""

from scoring.core.tags import clean
from scoring.errors import InputError, quoted

MAX_NAME = 100


def valid_name(name: str, kind: str = "name") -> str:
    """A person's or a system's name, trimmed."""
    name = clean(name)
    if not name or len(name) > MAX_NAME or any(c < " " or "\ud800" <= c <= "\udfff" for c in name):
        raise InputError(
            f"{quoted(name)} cannot be a {kind}. Use 1 to {MAX_NAME} characters, on one line."
        )
    return name
