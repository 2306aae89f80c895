"""Fitting any id or tag into one TREC column, and the placeholders that keep other
scorers in step.
"""

import re
from collections.abc import Iterable

# No encoded tag can equal a placeholder, since its every % is followed by two hexadecimal digits.
#: In a run, the one row of a photo without tags.
EMPTY_RANKING = "%no-tags"
#: In qrels, with label 0, the one row of a photo without judged tags.
NOTHING_POOLED = "%no-judgments"
#: In a run, followed by the rank: a tag that has come before.
REPEAT = "%repeat-"

_WHITE_SPACE = "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_WHITE_SPACE += "".join(map(chr, range(0x2000, 0x200B)))
_CODES = {mark: "".join(f"%{byte:02X}" for byte in mark.encode()) for mark in "%" + _WHITE_SPACE}
_MARKS = {code: mark for mark, code in _CODES.items()}
_TABLE = str.maketrans(_CODES)
_ENCODED = "|".join(_MARKS)


def encode_tag(tag: str) -> str:
    """Percent-encode `%` and white space. It serves for a system's name too."""
    return tag.translate(_TABLE)


def encode_photo(photo: str) -> str:
    """As `encode_tag`, and also a leading `#`, which would make the line a comment."""
    return "%23" + encode_tag(photo[1:]) if photo.startswith("#") else encode_tag(photo)


def decode_tag(text: str) -> str:
    """Undo `encode_tag` and nothing more: `%41` stays as it is."""
    return re.sub(_ENCODED, lambda match: _MARKS[match[0]], text) if "%" in text else text


def decode_photo(text: str) -> str:
    return "#" + decode_tag(text[3:]) if text.startswith("%23") else decode_tag(text)


def encode_ranking(ranking: Iterable[str]) -> list[str]:
    """The tag column of one photo's rows in a run: never empty, and with nothing twice."""
    seen, column = set(), []
    for rank, tag in enumerate(ranking, 1):
        column.append(f"{REPEAT}{rank}" if tag in seen else encode_tag(tag))
        seen.add(tag)
    return column or [EMPTY_RANKING]
