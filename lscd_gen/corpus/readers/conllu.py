"""CoNLL-U reader. Comments such as ``# date = 1851`` apply until the next ``# newdoc``."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_document_attributes
from lscd_gen.corpus.readers.file_contents import iter_line_blocks
from lscd_gen.corpus.readers.parlamint import load_speech_metadata
from lscd_gen.corpus.readers.tagged_text import MAX_PART_TOKENS, TaggedTextBuilder, build_fragment
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_SENTENCE_COMMENT_PATTERN = re.compile(r"sent|text|newpar|newdoc$|global\.|translit|s_type")
_KEY_PREFIX_PATTERN = re.compile(r"^(newdoc[ _]|meta::)")
_ID_PATTERN = re.compile(r"(\d{1,9})(?:-(\d{1,9})|(\.\d{1,9}))?")
_COMMON_IDS = frozenset(map(str, range(1, 1000)))
_MAX_ATTRIBUTE_COUNT = 200


def read_conllu(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield the documents in ``path``, read with ``layout``. ``defaults`` supplies missing metadata."""
    builder, scope = TaggedTextBuilder(), _CommentScope(path, defaults, layout)
    fragments, current_document, separator = builder.fragments, defaults, " "
    multiword_end_id = multiword_length = 0
    for lines in iter_line_blocks(path, layout.encoding):
        for line_number, line in lines:
            cells = line.split("\t", 4)
            if len(cells) < 5 or cells[0] not in _COMMON_IDS or multiword_end_id or scope.line_number:
                if not line.strip():
                    builder.end_sentence()
                    separator, multiword_end_id = " ", 0
                    if len(fragments) > MAX_PART_TOKENS:
                        yield builder.flush_text(current_document)
                    continue
                if line.lstrip().startswith("#"):
                    scope.add_comment(line, line_number)
                    continue
                if scope.line_number:
                    document = scope.apply_comments()
                    if fragments and _get_identity(document) != _get_identity(current_document):
                        yield builder.flush_text(current_document)
                    current_document = document
                token_id, range_end, empty_node = _parse_id(cells, f"{path}, line {line_number}")
                cells.append("")
                if empty_node:
                    continue
                if range_end:
                    fragments.append((separator + cells[1], 0, "", ""))
                    multiword_end_id, multiword_length = int(range_end), len(cells[1])
                    separator = "" if "SpaceAfter=No" in line else " "
                    continue
                if int(token_id) <= multiword_end_id:
                    builder.append_subword(multiword_length, cells[2], _get_tag(cells))
                    continue
                multiword_end_id = 0
            tag = cells[3] if cells[3] != "_" else _get_tag(cells)
            fragments.append(build_fragment(cells[1], cells[2], tag, separator))
            separator = "" if "SpaceAfter=No" in cells[4] else " "
        if not multiword_end_id and builder.is_oversized():
            yield builder.flush_text(current_document)
    if fragments:
        builder.end_sentence()
        yield builder.flush_text(current_document)


def _get_identity(text: Text) -> tuple[str, str, str, str | None]:
    return text.document, text.date, text.group, text.metadata.get("author")


def _get_tag(cells: list[str]) -> str:
    """Return the universal tag, or else the language-specific one."""
    return cells[3] if cells[3] != "_" else cells[4].partition("\t")[0]


def _parse_id(cells: list[str], location: str) -> tuple[str, ...]:
    if len(cells) < 4:
        raise InputError(f"{location} is not CoNLL-U, whose columns are separated by tabs.")
    if not (match := _ID_PATTERN.fullmatch(cells[0].strip())):
        raise InputError(f"{location}: {cells[0][:20]!r} is not a CoNLL-U token id.")
    return match.groups("")


class _CommentScope:
    """The document attributes in the comments so far."""

    def __init__(self, path: Path, defaults: Text, layout: Layout) -> None:
        self._path, self._defaults, self._layout = path, defaults, layout
        self._speeches = load_speech_metadata(path, layout)
        self._attributes: dict[str, str] = {}
        self._pending_attributes: dict[str, str] = {}
        self.line_number = 0
        """The first line with an attribute that is not yet applied, or 0."""

    def add_comment(self, line: str, line_number: int) -> None:
        key, _, value = map(str.strip, line.lstrip("# ").partition("="))
        if key in ("newdoc", "newdoc id", "newdoc_id"):
            self._attributes = {"id": f"{self._defaults.document}:{line_number}"}
            self.line_number = self.line_number or line_number
        if value and not _SENTENCE_COMMENT_PATTERN.match(key):
            if len(self._attributes) + len(self._pending_attributes) < _MAX_ATTRIBUTE_COUNT:
                self._pending_attributes[_KEY_PREFIX_PATTERN.sub("", key)] = value
            self.line_number = self.line_number or line_number

    def apply_comments(self) -> Text:
        self._attributes |= self._pending_attributes
        attributes = self._attributes | self._speeches.get(self._attributes.get("id", ""), {})
        location = f"{self._path}, line {self.line_number}"
        self._pending_attributes, self.line_number = {}, 0
        return apply_document_attributes(replace(self._defaults), attributes, self._layout, location)
