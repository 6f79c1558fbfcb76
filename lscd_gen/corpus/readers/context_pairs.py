"""Readers for pairs with inline contexts: WiC, MCL-WiC and tables with two context columns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.files import read_lines
from lscd_gen.corpus.items import UsageRow
from lscd_gen.corpus.language import detect_language, fold_word
from lscd_gen.corpus.readers.columns import COLUMN_NAMES_BY_ROLE, Columns, normalise_column_name
from lscd_gen.corpus.readers.delimited import iter_unquoted_rows
from lscd_gen.corpus.readers.row_items import salvage_usage_row
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_NamedRow = dict[str, str]
"""Cells by normalised column name."""

_WIC_LINE_PATTERN = re.compile(r"([^\t]+\t){2}\d+-\d+\t[^\t]+\t[^\t]+")
_XL_WIC_LINE_PATTERN = re.compile(r"([^\t]+\t){2}(\d+\t){4}[^\t]+\t[^\t]+(\t[01])?\s*")
_XL_WIC_COLUMNS = ("lemma", "pos", "start1", "end1", "start2", "end2", "context1", "context2", "label")
_SIDE_NAME_PATTERN = re.compile(r"(\D+)([12])(\D*)")
_TEXT_NAMES, _ID_NAMES = (COLUMN_NAMES_BY_ROLE[role].split() for role in ("text", "id"))
_LANGUAGE_SAMPLE_SIZE = 50


def has_contexts(names: Iterable[str], layout: Layout) -> bool:
    """Return True if the normalised ``names`` include a text column of ``layout`` for both sides."""
    text_names = [normalise_column_name(layout.columns["text"])] if "text" in layout.columns else _TEXT_NAMES
    return all(any(name + side in names for name in text_names) for side in "12")


def split_pair(row: _NamedRow, layout: Layout, default_id: str = "") -> Iterator[tuple[Columns, list[str]]]:
    """Yield the columns and cells of each side of ``row``, with roles from ``layout``.

    ``start1`` is the ``start`` of the first side, and a column without a side applies to both. A side without
    an identifier gets that of the pair, or else ``default_id``, followed by ``.1`` or ``.2``.
    """
    pair_id = next((row[name].strip() for name in _ID_NAMES if name in row), "") or default_id
    for side in "12":
        cells = {name: row[column] for name, column in _map_side_names(tuple(row), side).items()}
        own_id = next((cells[name].strip() for name in _ID_NAMES if name in cells), "")
        cells["id"] = own_id or (pair_id and f"{pair_id}.{side}")
        yield Columns.from_header(list(cells), layout), list(cells.values())


@lru_cache(maxsize=256)
def _map_side_names(names: tuple[str, ...], side: str) -> dict[str, str]:
    matches = {name: _SIDE_NAME_PATTERN.fullmatch(name) for name in names}
    shared = {name: name for name in names if not matches[name] and name not in (*_TEXT_NAMES, *_ID_NAMES)}
    return shared | {
        match[1] + match[3]: name for name, match in matches.items() if match and match[2] == side
    }


def parse_context_pair(
    row: _NamedRow, location: str, row_number: int, layout: Layout
) -> tuple[UsageRow, UsageRow]:
    """Parse the usages in ``row`` at ``location``, read with ``layout``. ``row_number`` is a default id."""
    if not has_contexts(row, layout):
        raise InputError(f"{location} lacks the columns `context1` and `context2`.")
    first, second = (
        salvage_usage_row(columns, cells, location)[0]
        for columns, cells in split_pair(row, layout, str(row_number))
    )
    if not first.word:
        raise InputError(f"{location} does not name its word. Put it in a column `lemma` or `word`.")
    for side, usage_row in zip("12", (first, second), strict=True):
        usage_row.curated = any(row.get(name + side, "").strip() for name in _ID_NAMES)
    if second.word != first.word:
        second.word, second.lemma = first.word, second.word
    # MCL-WiC's pairs of two languages name only the English word.
    elif "ranges2" in row:
        second.lemma = _get_form(second)
    return first, second


def mark_translations(pairs: Sequence[tuple[UsageRow, UsageRow]]) -> None:
    """Where one side of ``pairs`` is in another language than the word, use its marked form as its lemma."""
    sides = [[row for row in side if row.span] for side in zip(*pairs, strict=True)]
    if not sides or not all(sides):
        return
    shares = [fmean(map(_resembles_word, side)) for side in sides]
    is_cross_lingual = min(shares) < 0.9 * max(shares) and (
        len({detect_language(row.text for row in side[:_LANGUAGE_SAMPLE_SIZE]) for side in sides}) > 1
    )
    for side, share in zip(sides, shares, strict=True):
        for row in side:
            scripts = _list_scripts(row.text)
            if (is_cross_lingual and share == min(shares)) or (
                scripts and scripts.isdisjoint(_list_scripts(row.word))
            ):
                row.lemma = row.lemma or _get_form(row)


def _get_form(row: UsageRow) -> str:
    return row.text[slice(*row.span)] if row.span else ""


def _resembles_word(row: UsageRow) -> bool:
    return fold_word(_get_form(row))[:3] == fold_word(row.word)[:3]


def _list_scripts(text: str) -> set[str]:
    """Return the first word of each letter's Unicode name, such as LATIN or CYRILLIC."""
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in set(text) if letter.isalpha()}


def is_wic(path: Path, encoding: Encoding) -> bool:
    """Return True if the first line of ``path``, decoded with ``encoding``, is WiC or XL-WiC data."""
    line = next(read_lines(path, encoding), "")
    return bool(_WIC_LINE_PATTERN.fullmatch(line) or _XL_WIC_LINE_PATTERN.fullmatch(line))


def iter_wic_rows(path: Path, encoding: Encoding) -> Iterator[tuple[str, _NamedRow]]:
    """Yield the location and cells of each row of ``path``, decoded with ``encoding``.

    WiC has no header, and marks each word by its token index. XL-WiC gives character offsets.
    """
    for row_number, cells in iter_unquoted_rows(read_lines(path, encoding)):
        location = f"{path}, row {row_number}"
        if not "".join(cells).strip():
            continue
        if _XL_WIC_LINE_PATTERN.fullmatch("\t".join(cells)):
            yield location, dict(zip(_XL_WIC_COLUMNS, cells, strict=False))
            continue
        if not _WIC_LINE_PATTERN.fullmatch("\t".join(cells)):
            raise InputError(f"{location} is not a word, a tag, two indices such as 2-0, and two sentences.")
        row = {"lemma": cells[0], "pos": cells[1]}
        for side, token_index, text in zip("12", map(int, cells[2].split("-")), cells[3:], strict=True):
            token_spans = [token.span() for token in re.finditer(r"\S+", text)]
            start, end = (
                token_spans[token_index] if token_index < len(token_spans) else (len(text), len(text) + 1)
            )
            row |= {f"context{side}": text, f"offsets{side}": f"{start}:{end}"}
        yield location, row
