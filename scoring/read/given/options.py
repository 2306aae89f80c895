"""What a user can say about how files are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scoring.errors import InputError, quoted
from scoring.support.options import Options, option

#: What a column can hold, by what the file is read as.
RUN_ROLES = ("photo_id", "tag", "tags", "rank", "score", "system")
JUDGMENT_ROLES = ("photo_id", "tag", "tags", "grade", "assessor")
PHOTO_ROLES = (
    *("photo_id", "image", "tag", "tags", "shown_tags", "gold_tags", "title", "description"),
    *("owner", "page_url", "licence", "topic", "split"),
)
ROLES = tuple(dict.fromkeys(RUN_ROLES + JUDGMENT_ROLES + PHOTO_ROLES))


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    """Each holds for every file that it fits."""

    layout: str | None = option(
        None,
        "How the file is laid out, such as long, wide or matrix. By default it is found from "
        "the file.",
        metavar="NAME",
    )
    column: Sequence[str] = option(
        (),
        "What a column or key holds, such as photo_id=file or tags=guess.",
        metavar="ROLE=NAME",
    )
    tag_separator: str | None = option(
        None,
        "What splits a cell of several tags: a character, space, tab or list. By default it is "
        "found from the file.",
        label="Tag separator",
        metavar="SEP",
    )
    encoding: str | None = option(
        None, "The encoding of text that is not Unicode, such as cp1251.", metavar="NAME"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for text in self.column:
            role, equals, _ = text.partition("=")
            if not equals or role.strip() not in ROLES:
                raise InputError(
                    f"column cannot be {quoted(text)}. "
                    f"Write ROLE=NAME, where ROLE is one of {', '.join(ROLES)}."
                )
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"encoding cannot be {quoted(str(self.encoding))}. "
                "Give a name such as cp1251, cp850 or shift_jis."
            ) from None

    @cached_property
    def columns(self) -> dict[str, str]:
        """The name of each role's column."""
        pairs = (text.partition("=") for text in self.column)
        return {role.strip(): name.strip() for role, _, name in pairs}
