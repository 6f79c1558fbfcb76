"""TEI documents and corpora, plain or with ``<w>`` tokens."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lxml import etree

from lscd_gen.corpus.dates import parse_date
from lscd_gen.corpus.files import MAX_TEXT_LENGTH, build_length_error, check_compression_ratio, open_file
from lscd_gen.corpus.items import NoTextError, Text
from lscd_gen.corpus.readers.document_metadata import (
    apply_document_attributes,
    apply_embedded_metadata,
    has_table_field,
    set_author,
)
from lscd_gen.corpus.readers.parlamint import load_speech_metadata
from lscd_gen.corpus.readers.tei_text import TeiTextExtractor
from lscd_gen.corpus.readers.xml_parsing import (
    PARSER_OPTIONS,
    build_syntax_error,
    get_element_text,
    get_local_name,
)
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

MAX_DOCUMENT_ELEMENTS = 3_000_000
"""Limit per document, whose tree is in memory. A long novel tagged per word has one million."""

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DATE_PATHS = (
    "{*}teiHeader//{*}creation//{*}date",
    "{*}teiHeader//{*}origDate",
    "{*}teiHeader//{*}correspAction/{*}date",
    "{*}teiHeader//{*}sourceDesc//{*}date",
    "{*}teiHeader//{*}settingDesc//{*}date",
    "{*}text//{*}docDate",
)
_FIRST_EDITION_PATTERN = re.compile(r"first|original", re.I)
_DIGITAL_EDITION_PATTERN = re.compile(r"digit|electronic|online|access|download", re.I)
_PERSON_TAGS = ("{*}author", "{*}editor", "{*}persName", "{*}person", "{*}respStmt")


def read_tei(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield the documents in ``path``, read with ``layout``. ``defaults`` supplies missing metadata."""
    document_number, speeches = 0, load_speech_metadata(path, layout)
    for document_number, element in enumerate(_iter_documents(path), 1):
        document = apply_embedded_metadata(
            replace(defaults),
            title=get_element_text(element.find("{*}teiHeader//{*}titleStmt/{*}title")),
            author=get_element_text(element.find("{*}teiHeader//{*}author")),
        )
        is_in_corpus = element.getparent() is not None
        if is_in_corpus:
            document.document = f"{defaults.document}:{document_number}"
        if is_in_corpus or not has_table_field(defaults, "date"):
            _apply_date(document, element, layout, path)
        for utterance, text in _extract_texts(element, document, path):
            if utterance is not None:
                set_author(text, utterance.get("who").replace("#", ""))
                if attributes := speeches.get(utterance.get(_XML_ID)):
                    apply_document_attributes(
                        text, attributes, layout, f"{path}, line {utterance.sourceline}"
                    )
            yield text
        element.clear()
    if not document_number:
        raise NoTextError(f"{path} is XML, but has no <TEI> element.")


def _extract_texts(element: Any, document: Text, path: Path) -> list[tuple[Any, Text]]:
    """Return the parts of the document ``element``, each with its ``u`` element or None."""
    extractor = TeiTextExtractor()
    for body in element.iterfind("{*}text"):
        extractor.append_children(body)
    parts = [
        (utterance, builder.flush_text(document))
        for utterance, builder in extractor.segments
        if builder.fragments
    ] or [(None, document)]
    texts = [text for _, text in parts]
    if sum(len(text.text) for text in texts) > MAX_TEXT_LENGTH:
        raise build_length_error(f"{path}, the document at line {element.sourceline},")
    # Some editions use <w> for only a few words.
    is_tagged = sum(3 * len(text.tokens or ()) - len(text.text.split()) for text in texts) >= 0
    for text in texts:
        text.tokens = (text.tokens or []) if is_tagged and text.text else None
    return parts


def _iter_documents(path: Path) -> Iterator[Any]:
    """Yield each TEI element."""
    parser = etree.XMLPullParser(tag=("{*}TEI", "TEI.2"), **PARSER_OPTIONS)
    element_count = byte_count = 0
    try:
        with open_file(path) as file:
            while block := file.read(1 << 16):
                element_count, byte_count = (
                    element_count + block.count(b"<") - block.count(b"</"),
                    byte_count + len(block),
                )
                check_compression_ratio(path, file, byte_count)
                if element_count > MAX_DOCUMENT_ELEMENTS:
                    raise InputError(
                        f"A document in {path} has over {MAX_DOCUMENT_ELEMENTS:,} elements. Split it."
                    )
                parser.feed(block)
                for _, element in parser.read_events():
                    element_count = 0
                    yield element
        parser.close()
    except etree.XMLSyntaxError as error:
        raise build_syntax_error(path, error) from None


def _apply_date(text: Text, element: Any, layout: Layout, path: Path) -> None:
    date_groups = [element.findall(date_path) for date_path in _DATE_PATHS]
    sources = element.iterfind("{*}teiHeader//{*}sourceDesc/*")
    # The publication date is the electronic edition's, so it applies only if there is no earlier source.
    if text.year is None and all(get_local_name(source.tag) == "p" for source in sources):
        date_groups.append(element.findall("{*}teiHeader/{*}fileDesc/{*}publicationStmt/{*}date"))
    for date_elements in date_groups:
        if dates := _parse_dates(date_elements, layout, path):
            _, text.year, text.date = min(dates, key=lambda date: date[:2])
            return


def _parse_dates(date_elements: list[Any], layout: Layout, path: Path) -> list[tuple[bool, int, str]]:
    """Return, for each date of the work, whether it lacks a first-edition type, its year and its text."""
    dates, errors = [], []
    for date in date_elements:
        bibliography = next(date.iterancestors("{*}bibl", "{*}biblStruct", "{*}biblFull"), date)
        types = f"{date.get('type')} {bibliography.get('type')}"
        if (
            _DIGITAL_EDITION_PATTERN.search(types)
            or next(date.iterancestors(*_PERSON_TAGS), None) is not None
        ):
            continue
        date_text = next(
            filter(None, map(date.get, ("when", "when-iso", "from", "notBefore"))), get_element_text(date)
        )
        try:
            display_date, year = parse_date(date_text, layout.date_format)
        except InputError as error:
            errors.append(InputError(t"{path}, line {date.sourceline}: {error}"))
            continue
        if year is not None:
            dates.append((not _FIRST_EDITION_PATTERN.search(types), year, display_date))
    if errors and not dates:
        raise errors[0]
    return dates
