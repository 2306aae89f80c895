"""A photo's description is its owner's HTML. This is the only way by which it reaches a page."""

import nh3

_cleaner = nh3.Cleaner(
    tags={"a", "b", "strong", "i", "em", "u", "s", "br", "p", "blockquote", "ul", "ol", "li"},
    attributes={"a": {"href"}, "*": set()},
    url_schemes={"http", "https"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    # Owners' lists are often malformed, and would mislead a screen reader.
    set_tag_attribute_values={
        "a": {"target": "_blank"},
        **{tag: {"role": "none"} for tag in ("ul", "ol", "li")},
    },
)


def safe_description(description: str) -> str:
    """Simple formatting and web links only.

    Line breaks stay as they are, for `white-space: pre-line`.
    """
    return _cleaner.clean(description)
