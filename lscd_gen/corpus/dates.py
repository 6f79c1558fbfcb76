"""Extraction of the year from a date string.

Periods are ranges of years, so the order of day and month is irrelevant. 44 BC is the year -44.
"""

import re
import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice

from lscd_gen.errors import Argument, InputError

_MISSING_DATE_PATTERN = re.compile(
    r"[\W_]*(n\W*d|n\W*a|s\W*[adf]|o\W*j|nan|nat|null|none|unknown|undated|no date|0+)?[\W_]*", re.I
)
_YEAR_REGEX = r"(?:1\d|20)\d\d"
_EMBEDDED_YEAR_PATTERN = re.compile(rf"(?<!\d)({_YEAR_REGEX})(?:(?:0[1-9]|1[0-2])[0-3]\d(?:\d{{6}})?)?(?!\d)")
_NUMERIC_YEAR_PATTERN = re.compile(r"(?:([12])[,.' ]?)?(\d{3})(?:[.,]0+)?")
# 98, c. 850, 0098-03-02, -50 or -70--19. Dates such as 98-03-02 and 05 omit their century.
_SHORT_YEAR_PATTERN = re.compile(
    r"(?:ca?\.? ?)?(?:(?P<minus>[-−])0*|(?=0\d{3}\b)0+|(?!\d\d?[-s]))"
    r"(?P<year>[1-9]\d{0,2}(?(minus)\d?))(?:s|\.0+|-\d\d-\d\d|(?(minus) ?[-–/] ?[-−]?\d{1,4}))?"
)
_RANGE_PATTERN = re.compile(r"[(\[]?(?:ca?\.? ?)?([1-9]\d{2,3}) ?(?:[-–—/]|to) ?(\d{3,4})(?!\d)")
# Library catalogues write the 1850s as [185-], 185? or 185u.
_DECADE_PATTERN = re.compile(r"\[?(1\d\d|20\d)(?:-\??|[?ux])\]?", re.I)
_TIME_PATTERN = re.compile(r"(?<=\d):\d\d(?:\.\d+)?(?: ?[+-]\d{4})?(?!\d)")
_VALID_YEARS = range(-4000, 2100)
_MIN_PRINT_YEAR = 1450
_MAX_YEARS_PER_NAME = 20
BC_REGEX = r"(?:B\.? ?C\.?(?:E\.?)?|v\. ?Chr\.?|a\. ?C\.|av\. ?J\.?-?C\.?|f\. ?Kr\.?)(?![^\W_])"
AD_REGEX = r"(?:A\.? ?D\.?|C\.?E\.?|n\. ?Chr\.?|d\. ?C\.|apr?\. ?J\.?-?C\.?|e\. ?Kr\.?)(?![^\W_])"
_BC_PATTERN = re.compile(rf"(?<![^\W\d]){BC_REGEX}", re.I)
_ERA_YEAR_PATTERN = re.compile(
    rf"(?<!\d)([1-9]\d{{0,3}})(?: ?[-–/] ?\d{{1,4}})?s? ?(?:{BC_REGEX}|{AD_REGEX})"
    rf"|\b(?:{BC_REGEX}|{AD_REGEX}) ?([1-9]\d{{0,3}})(?!\d)",
    re.I,
)
_CENTURY_PATTERN = re.compile(
    r"(?<!\d)([1-9]\d?)(?:st|nd|rd|th|\.)? ?(?:cent|c\b|Jh|Jahrh)|\bcent\. ?([1-9]\d?)(?!\d)", re.I
)
# In a name the era must be upper case, since "ad" and "ce" are words.
_NAME_ERA_PATTERN = re.compile(r"(?<![^\W_])(?P<year>\d{1,4})[ _]?(?:(?P<bc>BCE?)|AD|CE)(?![^\W_])")
_TITLE_PREFIX_PATTERN = re.compile(r"(?:(?<![^\W_])(?:of|in|since|until|von|de)[ _-]|\d{4}[-–])$", re.I)
_LIFESPAN_END_PATTERN = re.compile(r"[-–]\d{4}[)\]]")
_BRACKET_START_PATTERN = re.compile(r"[(\[][^()\[\]]*$")
_MIDNIGHT_PATTERN = re.compile(r"[ T]00:00(:00(\.0+)?)?$")
_EPOCH_FORMATS = {
    "excel": (datetime(1899, 12, 30), timedelta(days=1)),
    "unix": (datetime(1970, 1, 1), timedelta(seconds=1)),
}


def find_year(name: str) -> int | None:
    """Return the year of the text that ``name`` (a file name or a reference) denotes, or None.

    A year in brackets is preferred, then the first that is not a serial number or part of a title.
    """
    if era_match := _NAME_ERA_PATTERN.search(name):
        year = int(era_match["year"])
        if not any(int(other) >= _MIN_PRINT_YEAR for other in _EMBEDDED_YEAR_PATTERN.findall(name)):
            return (-year if era_match["bc"] else year) or None

    def rank_match(match: re.Match[str]) -> tuple[bool, bool, bool]:
        before, after = name[: match.start()][-40:], name[match.end() :][:40]
        # In 1042_1855.txt the first number is more likely a serial number.
        is_implausible = not _MIN_PRINT_YEAR <= int(match[1]) <= datetime.now().year
        is_title_part = bool(_TITLE_PREFIX_PATTERN.search(before) or _LIFESPAN_END_PATTERN.match(after))
        is_bracketed = bool(_BRACKET_START_PATTERN.search(before)) and after[:1] in (")", "]")
        return is_implausible, is_title_part, is_title_part or not is_bracketed

    matches = list(islice(_EMBEDDED_YEAR_PATTERN.finditer(name), _MAX_YEARS_PER_NAME))
    if not matches:
        return None
    return int((min(matches, key=rank_match) if len(matches) > 1 else matches[0])[1])


def format_year(year: int) -> str:
    """Return ``year`` for display: -44 is ``44 BC``."""
    return f"{-year} BC" if year < 0 else str(year)


@lru_cache(maxsize=4096)
def parse_date(date_text: str, date_format: str = "") -> tuple[str, int | None]:
    """Parse a date. A decade, century or range yields its first year.

    Args:
        date_text: The date as it appears in the input.
        date_format: A ``strptime`` pattern, ``excel`` or ``unix``. Inferred if empty.

    Returns:
        The date for display and its year, or ``("", None)`` for a missing value.

    Raises:
        InputError: ``date_text`` has no valid year or does not match ``date_format``.
    """
    date_text = unicodedata.normalize("NFKC", date_text).strip()
    if _MISSING_DATE_PATTERN.fullmatch(date_text):
        return "", None
    # strptime's %Y requires four digits.
    if date_format == "%Y" and re.fullmatch(r"-?\d{1,3}", date_text):
        date_text, date_format = date_text.zfill(4), ""
    display_date, year = (
        _parse_formatted_date(date_text, date_format) if date_format else _infer_date(date_text)
    )
    if not year or year not in _VALID_YEARS:
        raise InputError(
            f"can't read a year in the date {date_text[:60]!r}.",
            "Write the year with four digits, or leave the date empty.",
            t"To specify the format, pass {Argument('date_format', '%d/%m/%y')} (or excel, or unix).",
            t"To use another column, pass {Argument('columns', {'date': 'NAME'})}.",
        )
    return display_date, year


def _infer_date(date_text: str) -> tuple[str, int | None]:
    if number := _NUMERIC_YEAR_PATTERN.fullmatch(date_text):
        digits = "".join(number.groups(""))
        # 012 is more likely a serial number than a year.
        return digits, int(digits) if int(digits) >= 100 else None
    if short_year := _SHORT_YEAR_PATTERN.fullmatch(date_text):
        year = int(short_year["year"]) * (-1 if short_year["minus"] else 1)
        return format_year(year) if re.fullmatch(r"[-−]?[\d.]+", date_text) else date_text, year
    if decade := _DECADE_PATTERN.fullmatch(date_text):
        return date_text, 10 * int(decade[1])
    is_bc = _BC_PATTERN.search(date_text)
    year_range = None if is_bc else _RANGE_PATTERN.match(date_text)
    if year_range and int(year_range[1]) <= int(year_range[2]) < _VALID_YEARS.stop:
        return year_range[1], int(year_range[1])
    if century := _CENTURY_PATTERN.search(date_text):
        ordinal = int(century[1] or century[2])
        return date_text, -100 * ordinal if is_bc else max(1, 100 * (ordinal - 1))
    if era_match := _ERA_YEAR_PATTERN.search(date_text):
        year = int(era_match[1] or era_match[2])
        return date_text, -year if is_bc else year
    if is_bc or date_text.startswith("-"):
        return date_text, None
    return _MIDNIGHT_PATTERN.sub("", date_text), find_year(_TIME_PATTERN.sub(" ", date_text))


def _parse_formatted_date(date_text: str, date_format: str) -> tuple[str, int]:
    if date_format not in _EPOCH_FORMATS and "%y" not in date_format.lower():
        raise InputError(
            t"{Argument('date_format', date_format)} has no year.", "Include %Y or %y, or use excel or unix."
        )
    try:
        if date_format in _EPOCH_FORMATS:
            epoch, unit = _EPOCH_FORMATS[date_format]
            day = (epoch + float(date_text) * unit).date()
            return day.isoformat(), day.year
        year = datetime.strptime(date_text, date_format).year
    except ValueError, OverflowError, re.error:
        raise InputError(
            t"the date {date_text[:60]!r} does not match {Argument('date_format', date_format)}."
        ) from None
    # strptime maps 51 to 2051, but a text cannot have a future date.
    return date_text, year - 100 if "%y" in date_format and year > datetime.now().year else year
