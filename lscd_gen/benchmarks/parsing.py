"""Parsing of the values in gold files."""

import math

from lscd_gen.errors import InputError


def parse_number(text: str, location: str, *advice: str) -> float | None:
    """Parse a numeric cell.

    Args:
        text: The cell's contents.
        location: The file and row, for the error message.
        *advice: Sentences to append to the error message.

    Returns:
        The number, or None if ``text`` is empty, NaN or infinite.

    Raises:
        InputError: If ``text`` is not a number.
    """
    try:
        value = float(text or "nan")
    except ValueError:
        raise InputError(f"{location}: {text[:20]!r} is not a number.", *advice) from None
    return value if math.isfinite(value) else None
