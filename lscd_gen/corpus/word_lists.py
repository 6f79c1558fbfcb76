"""Reading of word lists: plain, numbered or bulleted lists, and tables with a column of words."""

import csv
import re
from pathlib import Path

from lscd_gen.corpus.encodings import Encoding, select_patterns
from lscd_gen.corpus.files import get_format_suffix, read_text
from lscd_gen.errors import InputError

MAX_WORD_LIST_LENGTH = 5_000_000
"""Characters. The headwords of a large dictionary fit."""

_MAX_HEADER_ROW = 30
_COMMENT_PATTERN = re.compile(r"(?m)^[ \t]*#.*")
_LIST_MARKER_PATTERN = re.compile(r"(?m)^[ \t]*(?:\(?\d+[.)](?!\d)|[-*•–][ \t])[ \t]*")
_RANK_PATTERN = re.compile(r"(?m)^[ \t]*(\d+) +(?=\S)")
_NUMBER_PATTERN = re.compile(r"[-+]?\d[\d.,]*(?:e[-+]?\d+)?%?", re.I)
_WORD_HEADER_PATTERN = re.compile(r"(?:target|head|key)?[ _]?words?|lemmas?|targets?|terms?|items?", re.I)
_POS_PATTERN = re.compile(r"(?:n|nn|noun|v|vb|verb|a|j|jj|adj|adjective|r|rb|adv|adverb|propn)\.?", re.I)


def split_words(text: str) -> list[str]:
    """Split ``text`` at commas, semicolons, tabs and line breaks, without its comment lines."""
    return re.split(r"[,;\t\n，]", _COMMENT_PATTERN.sub("", text))


def read_word_list(path: Path, encoding: Encoding = "utf-8") -> list[str]:
    """Read a word list.

    Args:
        path: A text file or a workbook. A table's other columns, such as frequencies, are ignored.
        encoding: As in ``Layout``. The file is UTF-8 unless a pattern matches it.

    Returns:
        The entries, which may be empty or padded.

    Raises:
        InputError: The file is unreadable or too long, or its column of words is ambiguous.
    """
    suffix = get_format_suffix(path)
    text = _read_first_sheet(path) if suffix == ".xlsx" else read_text(path, select_patterns(encoding))
    if len(text) > MAX_WORD_LIST_LENGTH:
        raise InputError(f"The word list {path} is longer than {MAX_WORD_LIST_LENGTH:,} characters.")
    text = _strip_list_markers(_COMMENT_PATTERN.sub("", re.sub(r"\Asep=.\n", "", text)))
    delimiter = next((character for character in "\t;," if character in text), ",")
    try:
        rows = [
            cells
            for line in text.split("\n")
            if any(cells := [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])])
        ]
    except csv.Error as error:
        raise InputError(f"Can't read the word list {path}: {error}.") from error
    words = _select_word_column(rows, path, delimiter, is_table=suffix in (".csv", ".tsv", ".xlsx"))
    return split_words(text) if words is None else words


def _read_first_sheet(path: Path) -> str:
    # Deferred because the table readers import the parser of targets.
    from lscd_gen.corpus.readers.binary_tables import iter_sheets

    rows = next((rows for _, rows in iter_sheets(path) if rows), [])
    return "\n".join("\t".join(map(str, row)) for row in rows)


def _strip_list_markers(text: str) -> str:
    # A bare number is a rank only if the lines count upwards: "4 wheel drive" is a phrase.
    ranks = _RANK_PATTERN.findall(text)
    is_ranked = len(ranks) > 1 and ranks == [str(rank) for rank in range(1, len(ranks) + 1)]
    return (_RANK_PATTERN if is_ranked else _LIST_MARKER_PATTERN).sub("", text)


def _select_word_column(
    rows: list[list[str]], path: Path, delimiter: str, is_table: bool
) -> list[str] | None:
    """Return the words of a table, or None if every cell of ``rows`` is a word."""
    for header_index, header in enumerate(rows[:-1][:_MAX_HEADER_ROW]):
        index = next((index for index, name in enumerate(header) if _WORD_HEADER_PATTERN.fullmatch(name)), -1)
        # "word" and "target" can be entries of a plain list.
        is_header = (
            len(rows[header_index + 1]) == len(header)
            and all(len([*filter(None, row)]) < len(header) for row in rows[:header_index])
            if len(header) > 1
            else is_table and header_index == 0
        )
        if (
            index >= 0
            and is_header
            and (is_table or delimiter == "\t" or any(map(_is_attribute, rows[header_index + 1])))
        ):
            return [row[index] for row in rows[header_index + 1 :] if index < len(row) and row != header]
    if len(set(map(len, rows))) != 1 or len(rows[0]) == 1 or len(rows) == 1:
        return None
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    word_columns = [column for column in columns if not all(map(_is_attribute, column[1:]))]
    if len(word_columns) in (0, len(columns)):
        return None
    if len(word_columns) > 1:
        raise InputError(
            f"The word list {path} has several columns of text.", "Name its column of words `word`."
        )
    has_header = not any(map(_is_attribute, filter(None, rows[0])))
    return list(word_columns[0][has_header:])


def _is_attribute(cell: str) -> bool:
    return not cell or bool(_NUMBER_PATTERN.fullmatch(cell) or _POS_PATTERN.fullmatch(cell))
