"""Reader for vertical files (Sketch Engine, Corpus Workbench, Korp): a token per line, and XML-like tags."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_document_attributes
from lscd_gen.corpus.readers.file_contents import iter_line_blocks
from lscd_gen.corpus.readers.tagged_text import (
    MAX_PART_TOKENS,
    PARAGRAPH_BREAK,
    Fragment,
    TaggedTextBuilder,
    build_fragment,
    strip_separator,
)
from lscd_gen.corpus.readers.vertical_columns import POS_SUFFIX_PATTERN, VerticalColumns, detect_columns
from lscd_gen.schemas.text import Layout

_STRUCTURE_PATTERN = re.compile(r"<(/?)([\w!?][\w.:-]*+)([^\t]*)>")
_ATTRIBUTE_PATTERN = re.compile(r"""(?<![\w.:-])([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_METADATA_ATTRIBUTE_PATTERN = re.compile(r"\s(date|datefrom|year|author|speaker|speaker_name)\s*=")
_ISO_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d")
_DOCUMENT_ELEMENTS = {"doc", "text", "document", "article"}
_PARAGRAPH_ELEMENTS = {"p", "head", "paragraph"}


class _Structure(NamedTuple):
    """A line that is not a token. ``name`` is empty for a blank line."""

    name: str
    is_closing: bool = False
    attributes: str = ""
    has_metadata: bool = False


def read_vertical(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield the documents in ``path``, read with ``layout``. ``defaults`` supplies missing metadata."""
    columns = detect_columns(path, layout)
    parse_line, builder, scope = _get_line_parser(columns), TaggedTextBuilder(), _MetadataScope(defaults)
    fragments, current_document, is_joined = builder.fragments, defaults, False
    has_spacing = columns.spacing is not None
    for lines in iter_line_blocks(path, layout.encoding):
        for line_number, line in lines:
            parsed = parse_line(line)
            if type(parsed) is not _Structure:
                fragments.append(strip_separator(parsed) if is_joined else parsed)  # type: ignore[arg-type]
                is_joined = has_spacing and "SpaceAfter=No" in line
                continue
            name = parsed.name
            if name == "g":
                is_joined = True
                continue
            if name in ("s", "sentence"):
                builder.end_sentence()
            elif name in _PARAGRAPH_ELEMENTS and fragments:
                fragments.append(PARAGRAPH_BREAK)
            changes_metadata = parsed.has_metadata or name in scope.open_elements
            if len(fragments) > (0 if changes_metadata else MAX_PART_TOKENS):
                yield builder.flush_text(current_document)
            if changes_metadata:
                current_document = scope.apply_structure(parsed, path, line_number, layout)
        if builder.is_oversized():
            yield builder.flush_text(current_document)
    if fragments:
        yield builder.flush_text(current_document)


class _MetadataScope:
    """The attributes of the open elements. Inner elements override outer ones."""

    def __init__(self, defaults: Text) -> None:
        self._defaults, self._document = defaults, defaults.document
        self.open_elements: dict[str, dict[str, str]] = {}

    def apply_structure(self, structure: _Structure, path: Path, line_number: int, layout: Layout) -> Text:
        name = structure.name
        self.open_elements.pop(name, None)
        # A speech or sentence inside a document is part of it, and a corpus is not one document.
        starts_document = name in _DOCUMENT_ELEMENTS or (
            name != "corpus" and _DOCUMENT_ELEMENTS.isdisjoint(self.open_elements)
        )
        if starts_document:
            self._document = f"{self._defaults.document}:{line_number}"
        if not structure.is_closing:
            self.open_elements[name] = {
                key: html.unescape("".join(value))
                for key, *value in _ATTRIBUTE_PATTERN.findall(structure.attributes)
                if starts_document or key != "id"
            }
        attributes = {key: value for element in self.open_elements.values() for key, value in element.items()}
        text = replace(self._defaults, document=self._document)
        apply_document_attributes(text, attributes, layout, f"{path}, line {line_number}")
        # Text outside any document element, such as a speech, is cited by year.
        if _DOCUMENT_ELEMENTS.isdisjoint(self.open_elements) and _ISO_DATE_PATTERN.fullmatch(text.date):
            text.metadata, text.date = text.metadata | {"full_date": text.date}, str(text.year)
        return text


@lru_cache(maxsize=2)
def _get_line_parser(columns: VerticalColumns) -> Callable[[str], Fragment | _Structure]:
    # Most lines of a corpus are repeats, within a file and across files.
    @lru_cache(maxsize=1 << 16)
    def parse_line(line: str) -> Fragment | _Structure:
        if "<" in line and (match := _STRUCTURE_PATTERN.fullmatch(line.strip())):
            name, attributes = match[2].lower(), match[3]
            has_metadata = name in _DOCUMENT_ELEMENTS or (
                name[0].isalpha()
                and not attributes.endswith("/")
                and bool(_METADATA_ATTRIBUTE_PATTERN.search(attributes))
            )
            return _Structure(name, bool(match[1]), attributes if has_metadata else "", has_metadata)
        if not line.strip():
            return _Structure("")
        cells = line.split("\t")
        form, lemma, tag = (
            html.unescape(cells[index].strip()) if index is not None and index < len(cells) else ""
            for index in (columns.form, columns.lemma, columns.tag)
        )
        return build_fragment(
            form, POS_SUFFIX_PATTERN.sub("", lemma) if columns.has_pos_suffix else lemma, tag
        )

    return parse_line
