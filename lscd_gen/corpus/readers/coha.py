"""Readers for COHA, COCA and the other corpora of corpusdata.org, as text or as word, lemma and tag."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from lscd_gen.corpus.encodings import resolve_encoding
from lscd_gen.corpus.files import MAX_TEXT_LENGTH, build_length_error, get_format_suffix, read_lines
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_document_attributes, has_table_field
from lscd_gen.corpus.readers.file_contents import iter_line_blocks, read_head_lines
from lscd_gen.corpus.readers.tagged_text import (
    PARAGRAPH_BREAK,
    Fragment,
    TaggedTextBuilder,
    build_fragment,
)
from lscd_gen.schemas.text import Layout

TEXT_ID_KEY = "textID"
"""The metadata key of a text's id, which is the same in both forms of the corpus."""

_MARKER_PATTERN = re.compile(r"(?:@@|##)(\d{1,12})(?!\S)")
# Newer releases put the text id, and usually a token id, before the word.
_NUMBERED_TOKEN_PATTERN = re.compile(r"\d+\t(\d+\t)?[^\t ]+\t[^\t ]*\t(?!\d)[^\t ]*")
_FILE_NAME_PATTERN = re.compile(r"(fic|mag|news|nf|acad|tvm?|mov)_([12]\d{3})_(\d+)\.")
_AUXILIARY_NAME_PATTERN = re.compile(r"db_|(\w+[-_])?(lexicon|sources|subgenre)", re.I)
# Paragraph and heading tags, the words that the licence replaces with @, speaker labels and an end marker.
_MARKUP_REGEX = r"</?[ph]>|@\S*|#|q!"
_MARKUP_PATTERN = re.compile(rf"(?<!\S)(?:(?:{_MARKUP_REGEX})(?:\s+|$))+", re.I)
_CLITIC_REGEX = r"(?:[.,;:!?)]+|n't|'(?:s|d|m|ll|re|ve))"
_CLITIC_PATTERN, _CLITIC_SPACE_PATTERN = re.compile(_CLITIC_REGEX), re.compile(rf" (?={_CLITIC_REGEX}(?!\S))")
_SOURCES_HEADER = ("textID", "year", "genre", "subgenre", "source", "title")
"""COCA's sources.txt has no header."""


def is_coha_tagged(path: Path, layout: Layout) -> bool:
    """Return True if ``path``, read with ``layout``, has a word, a lemma and a tag on each line."""
    if not (lines := read_head_lines(path, layout.encoding)[:12])[1:]:
        return False
    if _MARKER_PATTERN.match(lines[0]) or _FILE_NAME_PATTERN.match(path.name):
        return 2 * sum(line.count("\t") >= 2 for line in lines[1:]) >= len(lines)
    token_lines = [line for line in lines if _NUMBERED_TOKEN_PATTERN.fullmatch(line.rstrip(" "))]
    # A lexicon has these columns too, but a different id on each line.
    id_count = len({line.partition("\t")[0] for line in token_lines})
    return 2 * len(token_lines) > len(lines) and 2 * id_count <= len(token_lines)


def is_coha_text(path: Path, layout: Layout) -> bool:
    """Return True if ``path``, read with ``layout``, starts with a text id such as ``@@7001``."""
    return any(map(_MARKER_PATTERN.match, read_head_lines(path, layout.encoding)[:2]))


def is_coha_auxiliary(path: Path) -> bool:
    """Return True if ``path`` is named like the lexicon, the sources or the database form of the corpus."""
    is_named = _AUXILIARY_NAME_PATTERN.match(path.name) or re.match(r"db(?![a-z])", path.parent.name)
    return bool(is_named) and get_format_suffix(path) == ".txt"


def read_coha_text(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield the texts in ``path``, read with ``layout``. ``defaults`` supplies missing metadata."""
    describer = _TextDescriber(path, defaults, layout)
    text_id, length = "", 0
    lines: list[str] = []
    for line in read_lines(path, layout.encoding):
        if marker := _MARKER_PATTERN.match(line):
            if text_id:
                yield replace(describer.describe_text(text_id), text=_detokenise_lines(lines))
            text_id, lines, length = marker[1], [], 0
        lines.append(line)
        if (length := length + len(line)) > MAX_TEXT_LENGTH:
            raise build_length_error(f"{path}, text {text_id}")
    yield replace(describer.describe_text(text_id), text=_detokenise_lines(lines))


def _detokenise_lines(lines: Iterable[str]) -> str:
    # A paragraph break keeps a quotation from spanning omitted words.
    text = _MARKUP_PATTERN.sub("\n\n", _MARKER_PATTERN.sub("", "".join(lines), count=1))
    return html.unescape(_CLITIC_SPACE_PATTERN.sub("", text)).strip()


def read_coha_tagged(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield the texts in ``path``, read with ``layout``. ``defaults`` supplies missing metadata."""
    describer, builder = _TextDescriber(path, defaults, layout), TaggedTextBuilder()
    fragments, text_id = builder.fragments, ""
    id_column_count = max(line.rstrip().count("\t") for line in read_head_lines(path, layout.encoding)) - 2
    for lines in iter_line_blocks(path, layout.encoding):
        for _, line in lines:
            line_id = text_id
            if id_column_count > 0:
                cells = line.split("\t", id_column_count)
                if not cells[0].isdecimal():
                    continue
                line_id, line = cells[0], cells[-1]
            parsed = _parse_token(line)
            if type(parsed) is str and id_column_count <= 0:
                line_id = parsed or text_id
            if line_id != text_id:
                if fragments:
                    yield builder.flush_text(describer.describe_text(text_id))
                text_id = line_id
            if not isinstance(parsed, str) and (fragments or parsed is not PARAGRAPH_BREAK):
                fragments.append(parsed)
        if builder.is_oversized():
            yield builder.flush_text(describer.describe_text(text_id))
    if fragments:
        yield builder.flush_text(describer.describe_text(text_id))


@lru_cache(maxsize=1 << 16)
def _parse_token(line: str) -> Fragment | str:
    """Return the token in ``line``, else the text id that it marks, else an empty string."""
    form, lemma, tag, *_ = (cell.strip() for cell in f"{line}\t\t".split("\t"))
    if marker := _MARKER_PATTERN.fullmatch(form):
        return marker[1]
    # The cleaned edition of COHA marks sentences.
    if form in ("", "<sos>", "<eos>", "\x1a"):
        return ""
    if _MARKUP_PATTERN.fullmatch(form):
        return PARAGRAPH_BREAK
    # CLAWS lists the most probable tag first, and marks rare tags with @ or %.
    first_tag = tag.partition("_")[0].rstrip("@%")
    return build_fragment(
        html.unescape(form), lemma, first_tag, "" if _CLITIC_PATTERN.fullmatch(form) else " "
    )


class _TextDescriber:
    """The metadata of the texts in one file, from its name and the corpus's table of sources."""

    def __init__(self, path: Path, defaults: Text, layout: Layout) -> None:
        self._defaults, self._layout, self._location = defaults, layout, str(path)
        self._name_match = _FILE_NAME_PATTERN.match(path.name)
        table = _find_sources_table(path)
        self._header, self._rows = (
            _load_sources(table, table.stat().st_mtime_ns, resolve_encoding(table, layout.encoding))
            if table
            else ((), {})
        )

    def describe_text(self, text_id: str) -> Text:
        text, attributes = replace(self._defaults), {}
        if self._name_match:
            genre, year, name_id = self._name_match.groups()
            text_id, attributes = text_id or name_id, {"genre": genre, "year": year}
        else:
            text.document = f"{text.document}:{text_id}"
        cells = self._rows.get(text_id, "").split("\t")
        attributes |= {
            name: cell for name, cell in zip(self._header[1:], cells[1:], strict=False) if cell.strip()
        }
        if has_table_field(self._defaults, "date"):
            attributes.pop("year", None)
        apply_document_attributes(text, attributes, self._layout, f"{self._location}, text {text_id}")
        text.metadata = text.metadata | {TEXT_ID_KEY: text_id}
        return text


def _find_sources_table(path: Path) -> Path | None:
    directories = [directory for parent in path.parents[:3] for directory in (parent, parent / "shared")]
    names = ("sources.txt", "sources_coha.txt", "coha-sources.txt", "coca-sources.txt")
    return next(filter(Path.is_file, (directory / name for directory in directories for name in names)), None)


@lru_cache(maxsize=1)
def _load_sources(
    path: Path, modification_time: int, encoding: str
) -> tuple[tuple[str, ...], dict[str, str]]:
    """Return the header, and the unsplit rows by text id. ``modification_time`` invalidates the cache."""
    header: tuple[str, ...] = _SOURCES_HEADER
    rows = {}
    for line in read_lines(path, encoding):
        text_id = line.partition("\t")[0].strip()
        if text_id.isdecimal():
            rows[text_id] = line
        elif text_id.lower() == "textid":
            header = tuple(name.strip().lower() for name in line.split("\t"))
    return header, rows
