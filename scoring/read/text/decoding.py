"""The encoding of text that is not UTF-8.

charset-normalizer judges by likeness to prose, which a list of tags lacks: offered every encoding,
it reads "Zürich" in Windows-1252 as UTF-16, and "°C" in UTF-8 as something else. So it is offered
only those that can fit, and never UTF-8.
"""

import codecs
import math


def is_wide(start: bytes) -> bool:
    """Whether a file that starts so is UTF-16 or UTF-32, if it is text at all."""
    return b"\0" in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def other_encoding(start: bytes) -> str | None:
    """The encoding of a file that starts so, if any fits."""
    # Slow to import, and most files are UTF-8.
    from charset_normalizer import from_bytes

    # The library refuses a sample that ends in half a character.
    ends = (end for end in range(len(start) // 4 * 4, 4, -4) if start[end - 2 : end].isascii())
    offered = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"] if is_wide(start) else ["cp1252"]
    matches = from_bytes(start[: next(ends, None)], cp_isolation=offered, threshold=math.inf)
    return next((each.encoding for each in matches if each.bom or _is_latin(str(each))), None)


def _is_latin(text: str) -> bool:
    """In good part, as ids and headers are. Nearly any bytes pass for UTF-16, but as Chinese."""
    start = text[:200]
    # U+0A00 is no character, but a line end with its bytes swapped.
    return 4 * sum(mark <= "\xff" for mark in start) > len(start) and "\u0a00" not in start
