"""Sanitising and formatting of corpus text for the report and the exports."""

from dataclasses import dataclass

from lscd_gen.corpus.dates import format_year
from lscd_gen.schemas.text import Usage
from lscd_gen.senses.quotations import find_sentence_span

MAX_EXCERPT_SIDE_LENGTH = 220
"""In characters, on each side of the target word."""

# XML forbids these characters, and many CSV readers end a cell at NUL. U+2400 starts Control Pictures.
_CONTROL_REPLACEMENTS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"} | {
    0x7F: 0x2421,
    0xFFFE: 0xFFFD,
    0xFFFF: 0xFFFD,
}
_WHITESPACE_REPLACEMENTS = dict.fromkeys(map(ord, "\t\n\r\x85\u2028\u2029"), " ")


def replace_control_characters(text: str) -> str:
    """Return ``text`` with one printable character for each control character. Offsets are preserved."""
    return text if text.isprintable() else text.translate(_CONTROL_REPLACEMENTS)


def flatten_whitespace(text: str) -> str:
    """Return printable ``text`` with a space for each tab and line separator. Offsets are preserved."""
    return replace_control_characters(text).translate(_WHITESPACE_REPLACEMENTS)


def escape_spreadsheet_formula(text: str) -> str:
    """Return ``text``, prefixed with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def format_citation(usage: Usage) -> str:
    """Return the source of ``usage``, with its date unless that is only the year or is in the source."""
    source = usage.source or usage.document or usage.id
    return source if usage.date in source or usage.date == str(usage.year) else f"{source}, {usage.date}"


def format_usage_date(usage: Usage) -> str:
    """Return the year of ``usage``, or else its date, or else its period label."""
    return format_year(usage.year) if usage.year else usage.date or usage.period


@dataclass(frozen=True)
class Excerpt:
    """A sentence, split into the target word and the text before and after it."""

    before: str
    word: str
    after: str


def extract_excerpt(usage: Usage) -> Excerpt:
    """Return the sentence of ``usage``. A side over ``MAX_EXCERPT_SIDE_LENGTH`` is cut, with an ellipsis."""
    start, end = find_sentence_span(usage)
    before, after = usage.context[start : usage.start].lstrip(), usage.context[usage.end : end].rstrip()
    if len(before) > MAX_EXCERPT_SIDE_LENGTH:
        before = "… " + before[-MAX_EXCERPT_SIDE_LENGTH:].split(" ", 1)[-1]
    if len(after) > MAX_EXCERPT_SIDE_LENGTH:
        after = after[:MAX_EXCERPT_SIDE_LENGTH].rsplit(" ", 1)[0] + " …"
    return Excerpt(before, usage.form, after)
