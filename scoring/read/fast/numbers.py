"""Decimal numbers from bytes with vector operations, rounded exactly as `float` rounds them."""

import numpy as np

from scoring.core.taglists import Flags, Floats, Ints
from scoring.read.fast.coding import Words
from scoring.read.fast.lines import Lines, masks, require

_ZEROS, _ABOVE_NINE, _HIGH_BITS = (
    np.uint64(byte * 0x0101010101010101) for byte in (ord("0"), 0x76, 0x80)
)
_POINT = ord(".") ^ ord("0")
_LONGEST, _MOST_DECIMALS = 24, 20

# By count of decimals; the last is for a number without a point.
_SCALES = np.array([float(10**n) for n in range(_LONGEST)] + [1.0])
_ABOVE_POINT = np.array([10 ** (n + 1) if n < 18 else 1 for n in range(_LONGEST + 1)])
_EXCESS = np.array([9 * 10**n if n < 18 else 0 for n in range(_LONGEST + 1)])


def whole_numbers(lines: Lines, column: int) -> "Ints | Floats":
    starts, lengths = lines.fields(column)
    if lengths.max() <= 2:
        first = lines.bytes.take(starts) - ord("0")
        last = lines.bytes.take(starts + lengths - 1) - ord("0")
        if max(first.max(), last.max()) <= 9:
            small: Ints = (lengths - 1) * 10 * first + last
            return small
    values = numbers(lines, column)
    require(np.isfinite(values).all() and (values == np.floor(values)).all())
    return values


def numbers(lines: Lines, column: int) -> Floats:
    starts, lengths = lines.fields(column)
    width, ends = min(_LONGEST, -(-int(lengths.max()) // 8) * 8), starts + lengths
    negative = lines.bytes.take(starts) == ord("-")
    unsigned = lengths - negative
    # Each number at the right end of its row, as the values of its digits, with zeros before it.
    digits = lines.cut(ends - width, width)
    digits ^= _ZEROS
    digits &= ~masks(width).take(width - unsigned, axis=0, mode="clip")
    decimals, odd = _remove_points(digits.view(np.uint8))
    odd |= (unsigned > width) | (unsigned <= (decimals < _LONGEST))
    odd |= (decimals > _MOST_DECIMALS) & (decimals < _LONGEST)
    whole = _join_digits(digits, odd)
    # The point was read as a digit 0, which made all before it ten times too large.
    whole -= whole // _ABOVE_POINT[decimals] * _EXCESS[decimals]
    values = _quotient(whole, _SCALES[decimals])
    if negative.any():
        np.negative(values, out=values, where=negative)
    if odd.any():
        # Exponents, infinities and very long numbers: numpy's own conversion, which is slow.
        words = lines.words(column)[odd]
        require(b"_" not in words.tobytes())
        values[odd] = words.view(f"S{words.shape[1] * 8}").ravel().astype(np.float64)
        require(not np.isnan(values).any())
    return values


def _remove_points(digits: "np.typing.NDArray[np.uint8]") -> tuple[Ints, Flags]:
    """Turn each point into a 0.

    Gives the decimals of each row, or of all at once, and the rows with two points.
    """
    rows, width = digits.shape
    twice = np.zeros(rows, bool)
    place = digits[0].tobytes().find(_POINT)
    if place >= 0 and (digits[:, place] == _POINT).all():
        digits[:, place] = 0
        return np.array(width - 1 - place), twice
    points = (digits.ravel() == _POINT).nonzero()[0]
    if not len(points):
        return np.array(_LONGEST), twice
    digits.ravel()[points] = 0
    owners, decimals = points // width, np.full(rows, _LONGEST)
    decimals[owners] = (owners + 1) * width - 1 - points
    twice[owners[1:][owners[1:] == owners[:-1]]] = True
    return decimals, twice


def _join_digits(digits: Words, odd: Flags) -> Ints:
    """Each row as one integer.

    Rows with other characters, or too large for it, are flagged in `odd`.
    """
    others = ((digits + _ABOVE_NINE) | digits) & _HIGH_BITS
    # Join neighbouring digits, then pairs, then fours, inside each word.
    for bits, scale, keep in (
        (8, 10, 0x00FF00FF00FF00FF),
        (16, 100, 0x0000FFFF0000FFFF),
        (32, 10000, 0xFFFFFFFF),
    ):
        digits *= np.uint64((scale << bits) + 1)
        digits >>= np.uint64(bits)
        digits &= np.uint64(keep)
    parts = digits.view("<i8")
    whole: Ints = parts[:, 0]
    if parts.shape[1] == 3:
        odd |= whole >= 900
    for word in range(parts.shape[1]):
        odd |= others[:, word] != 0
        whole = whole * 10**8 + parts[:, word] if word else whole
    whole[odd] = 0
    return whole


def _quotient(whole: Ints, scale: Floats) -> Floats:
    """`whole / scale`, rounded once.

    A power of ten up to 10**22 is exact in a float, and so is `whole` below 2**53.

    Above that, the remainder is found exactly (Dekker's product) and corrects the quotient to
    within 2**-51 of its last bit. With at most 20 decimals, a number is either on a rounding
    boundary or 2**-48 of a bit from it.
    """
    high = whole.astype(np.float64)
    rough: Floats = high / scale
    if whole.max() < 1 << 53:
        return rough
    (a, b), (c, d), product = _halves(rough), _halves(scale), rough * scale
    lost = ((a * c - product) + a * d + b * c) + b * d
    return rough + (((high - product) - lost) + (whole - high.astype(np.int64))) / scale


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Two floats of 26 bits that add up to each value, so that their products are exact."""
    spread = values * (2**27 + 1)
    high = spread - (spread - values)
    return high, values - high
