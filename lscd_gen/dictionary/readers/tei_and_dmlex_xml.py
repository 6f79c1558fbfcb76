"""Reading a dictionary in TEI Lex-0 or DMLex XML. Both have ``entry`` and ``sense`` elements."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lxml import etree

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.files import open_file
from lscd_gen.errors import InputError
from lscd_gen.schemas.dictionary import ListedSense

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_HEADWORD_PATHS = ("form[@type='lemma']/orth", "form/orth", "headword")
_POS_PATHS = ("gramGrp/gram[@type='pos']", "gramGrp/pos", "partOfSpeech")


def iter_xml_senses(path: Path, encoding: Encoding) -> Iterator[ListedSense]:
    """Yield the senses in the file at ``path``. ``encoding`` is unused: XML declares its own."""
    try:
        with open_file(path) as file:
            root = etree.parse(file, etree.XMLParser(resolve_entities="internal", no_network=True)).getroot()
    except etree.XMLSyntaxError as error:
        raise InputError(f"The dictionary {path} is not well-formed XML: {error}") from error
    for sense in root.iter("{*}sense"):
        definitions = _find_texts(sense, "def", "definition/text") or _find_texts(sense, "indicator")
        yield ListedSense(
            id=sense.get(_XML_ID) or sense.get("id", ""),
            headword=_find_inherited_text(sense, _HEADWORD_PATHS),
            definition="; ".join(definitions),
            pos=_find_inherited_text(sense, _POS_PATHS),
            examples=_find_texts(sense, "cit[@type='example']/quote", "example/text"),
        )


def _find_texts(element: Any, *paths: str) -> list[str]:
    """Return the text, or else the ``tag`` attribute, of each match of ``paths`` in any namespace."""
    matches = (match for path in paths for match in element.iterfind("{*}" + path.replace("/", "/{*}")))
    return [match.xpath("string()") or match.get("tag", "") for match in matches]


def _find_inherited_text(sense: Any, paths: Sequence[str]) -> str:
    """Return the first match of ``paths`` in ``sense`` or its nearest enclosing sense or entry."""
    elements = [sense, *sense.iterancestors("{*}sense", "{*}entry")]
    return next((text for element in elements for text in _find_texts(element, *paths)), "")
