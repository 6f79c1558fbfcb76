"""Reader for Word documents: the body with tracked changes accepted, without notes, headers or comments."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.archives import open_zip_package
from lscd_gen.corpus.readers.gutenberg import strip_gutenberg_licence
from lscd_gen.corpus.readers.xml_parsing import get_local_name, parse_xml
from lscd_gen.schemas.text import Layout

_CHARACTERS_BY_ELEMENT = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
# Fallback repeats a text box for older versions of Word.
_EXCLUDED_TAGS = ("{*}Fallback", "{*}del", "{*}moveFrom", "{*}pPr", "{*}rt")


def read_word_document(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield ``defaults`` with the text of ``path``. The format fixes the encoding, so ``layout`` is unused.

    The file's own author and date are ignored, since they identify who typed it and when.
    """
    with open_zip_package(path) as read_member:
        targets = (
            relationship.get("Target", "").lstrip("/")
            for relationship in parse_xml(read_member("_rels/.rels"), path)
            if relationship.get("Type", "").endswith("/officeDocument")
        )
        root = parse_xml(read_member(next(targets, "word/document.xml")), path)
    etree.strip_elements(root, *_EXCLUDED_TAGS)
    elements = root.iter("{*}t", *(f"{{*}}{name}" for name in _CHARACTERS_BY_ELEMENT))
    defaults.text = "".join(
        _CHARACTERS_BY_ELEMENT.get(get_local_name(element.tag)) or element.text or "" for element in elements
    ).strip()
    yield strip_gutenberg_licence(defaults)
