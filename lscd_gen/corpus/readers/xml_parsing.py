"""XML parsing without network access or external entities. libxml2 limits depth and entity expansion."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from lscd_gen.corpus.files import open_file
from lscd_gen.errors import InputError

MAX_MARKUP_NODES = 2_000_000
"""Elements and attributes in a tree, at up to 300 bytes each. A newspaper page in ALTO has 200,000."""
PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}


def parse_xml(content: bytes, location: object) -> Any:
    """Return the root element of ``content``. ``location`` appears in error messages."""
    if content.count(b"<") - content.count(b"</") + content.count(b"=") > MAX_MARKUP_NODES:
        raise build_node_count_error(location)
    try:
        return etree.fromstring(content, etree.XMLParser(**PARSER_OPTIONS))
    except etree.XMLSyntaxError as error:
        raise build_syntax_error(location, error) from None


def read_root_name(path: Path) -> str:
    """Return the local name of the root element of ``path``, or an empty string if it is malformed."""
    parser = etree.XMLPullParser(events=("start",), recover=True, **PARSER_OPTIONS)
    with open_file(path) as file:
        for _ in range(32):
            try:
                parser.feed(file.read(1024))
            except etree.XMLSyntaxError:
                break
            for _, element in parser.read_events():
                return get_local_name(element.tag)
    return ""


@lru_cache(maxsize=1024)
def get_local_name(tag: object) -> str:
    """Return ``tag`` without its namespace."""
    return str(tag).rpartition("}")[2]


def get_element_text(element: Any) -> str:
    """Return the text in ``element`` with whitespace collapsed, or an empty string for None."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


def build_syntax_error(location: object, error: Any) -> InputError:
    """Return the error for the ``XMLSyntaxError`` ``error`` at ``location``."""
    return InputError(f"{location} can't be read as XML: {error.msg}.")


def build_node_count_error(location: object) -> InputError:
    """Return the error for markup at ``location`` that exceeds ``MAX_MARKUP_NODES``."""
    return InputError(f"{location} has over {MAX_MARKUP_NODES:,} elements and attributes.", "Split it.")
