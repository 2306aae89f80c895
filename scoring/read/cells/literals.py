"""Lists of tags as JSON, Python, NumPy and R print them."""

import codecs
import re
from typing import Any

from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.jsontext import as_text, parse_json

EMPTY_LISTS = frozenset({"[]", "{}", "()", "c()", "list()", "set()", "character(0)"})
QUOTED_LIST = re.compile(r"""(?:\[|\(|\{|c\(|list\()[\s\[({]*(?:np\.str_\(|u)?['"‘“]""")

_NUMPY_SCALAR = r"""np\.\w+\((?P<scalar>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^()]*)\)"""
_TOKEN = re.compile(
    rf"""{_NUMPY_SCALAR}|(?P<open>\[|\(|\{{|c\(|list\()|(?P<close>[\])}}])|(?P<colon>:)|[\s,]+"""
    r"""|u?(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|‘[^’]*’|“[^”]*”)|(?P<bare>[^\s,:\[\](){}'"]+)|(?P<stray>.)""",
    re.DOTALL,
)
_SIMPLE = re.compile(r"""\['[^'\\]*+'(?:, '[^'\\]*+')*+\]|\["[^"\\]*+"(?:, "[^"\\]*+")*+\]""")
_ESCAPE = re.compile(r"""\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[\\'"nrt])""")


def _unquote(token: str) -> str:
    return _ESCAPE.sub(lambda match: codecs.decode(match[0], "unicode_escape"), token[1:-1])


def _broken(cell: str) -> InputError:
    return InputError(
        f"{quoted(cell)} is not a whole list of tags. Write it like ['sea', 'new york']."
    )


def _parse_tokens(cell: str) -> Any:
    stack: list[list[Any]] = [[]]
    keyed = [False]
    for token in _TOKEN.finditer(cell):
        kind, text = token.lastgroup, token[token.lastgroup or 0]
        if kind == "open":
            if len(stack) > limits.NESTING:
                raise InputError(
                    f"the list is nested more than {limits.NESTING} levels deep, "
                    "which is the limit."
                )
            stack.append([])
            keyed.append(False)
        elif kind == "close" and len(stack) > 1:
            items = stack.pop()
            if keyed.pop():
                if len(items) % 2:
                    raise _broken(cell)
                stack[-1].append(dict(zip(map(as_text, items[::2]), items[1::2], strict=True)))
            else:
                stack[-1].append(items)
        elif kind == "colon":
            keyed[-1] = True
        elif kind == "text" or (kind == "scalar" and text.startswith(("'", '"'))):
            stack[-1].append(_unquote(text))
        elif kind in ("bare", "scalar") and text != "...":
            stack[-1].append(None if text in ("None", "NA", "nan") else text)
        elif kind:
            raise _broken(cell)
    if len(stack) > 1 or len(stack[0]) != 1:
        raise _broken(cell)
    return stack[0][0]


def parse_list(cell: str) -> Any:
    """The list or mapping in a cell of a column of lists."""
    if not cell or cell in EMPTY_LISTS:
        return []
    if _SIMPLE.fullmatch(cell):
        return cell[2:-2].split(f"{cell[1]}, {cell[1]}")
    if cell[0] in "[{" and '"' in cell:
        try:
            return parse_json(cell)
        except InputError as error:
            if "twice" in error.problem:
                raise
    if QUOTED_LIST.match(cell) or re.fullmatch(r"""\[[^'"]*,\s*['"].*\]""", cell):
        return _parse_tokens(cell)
    if cell[0] == "[" and cell[-1] == "]":
        return [
            part
            for part in (cell[1:-1].split(",") if "," in cell else cell[1:-1].split())
            if part.strip()
        ]
    if cell[0] == "[" or "," in cell:
        raise _broken(cell)
    # R writes a list of one as the bare tag.
    return [cell]
