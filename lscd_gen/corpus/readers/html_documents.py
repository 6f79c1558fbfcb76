"""Reader for HTML and XHTML pages."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from lscd_gen.corpus.encodings import resolve_encoding
from lscd_gen.corpus.files import open_file, read_text
from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_embedded_metadata
from lscd_gen.corpus.readers.gutenberg import strip_gutenberg_licence
from lscd_gen.corpus.readers.xml_parsing import MAX_MARKUP_NODES, build_node_count_error
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

MAX_HTML_DEPTH = 2000
"""Above the limit for XML, because unclosed elements such as ``font`` nest."""

_EXCLUDED_ELEMENTS = {
    *("title", "script", "style", "template", "noscript", "iframe", "svg", "math", "rt", "rp", "del"),
    *("nav", "footer", "button", "select", "textarea"),
}
_BLOCK_ELEMENTS = {
    *("p", "div", "section", "article", "aside", "header", "main", "blockquote", "pre", "hr", "address"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "td", "th", "caption", "figcaption", "center"),
    *("ul", "ol", "dl", "table", "figure", "summary", "nav", "footer"),
}
# Values of class, role and epub:type.
_EXCLUDED_ROLES = {
    *("pagenum", "pagebreak", "doc-pagebreak", "noteref", "doc-noteref", "fnanchor", "navigation"),
    *("contentinfo", "copyright-page", "colophon", "imprint", "transnote"),
}
_VERSE_CLASSES = {"line", "verse"}
_META_KEYS = ("name", "property", "itemprop")
_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "dc.date.issued",
    "dcterms.issued",
    "dc.date",
    "date",
)
_CHARSET_PATTERN = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_WHITESPACE_PATTERN = re.compile(r"\s+")


def read_html(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield ``defaults`` with the text of ``path``. An encoding in ``layout`` overrides the declared one."""
    is_default = resolve_encoding(path, layout.encoding) == "utf-8"
    encoding = _read_declared_encoding(path) if is_default else layout.encoding
    page = parse_html(read_text(path, encoding), path)
    defaults.text = page.get_text()
    apply_embedded_metadata(
        defaults,
        title="".join(page.title_parts),
        author=page.meta.get("author") or page.meta.get("dc.creator", ""),
        fallback_date=next(filter(None, map(page.meta.get, _DATE_NAMES)), ""),
    )
    yield strip_gutenberg_licence(defaults)


def _read_declared_encoding(path: Path) -> str:
    with open_file(path) as file:
        head = file.read(4096)
    match = None if head.startswith(b"\xef\xbb\xbf") else _CHARSET_PATTERN.search(head)
    encoding = match[1].decode().lower() if match else "utf-8"
    # The HTML standard treats these labels as Windows-1252.
    return "cp1252" if encoding in ("iso-8859-1", "latin1", "us-ascii") else encoding


def parse_html(markup: str, location: object) -> HtmlPage:
    """Return the contents of ``markup``. ``location`` appears in error messages."""
    if markup.count("<") - markup.count("</") + markup.count("=") > MAX_MARKUP_NODES:
        raise build_node_count_error(location)
    page = HtmlPage(location)
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True, huge_tree=True)
    try:
        etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{location} can't be read as HTML: {error.msg}.") from None
    return page


@dataclass
class HtmlPage:
    """An lxml parser target that collects visible text, the title and ``meta`` values."""

    location: object
    meta: dict[str, str] = field(default_factory=dict)
    title_parts: list[str] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _open_elements: list[tuple[str, str, bool]] = field(default_factory=lambda: [("", "", False)])
    """Each element's tag, its separator, and whether it is excluded."""
    _preformatted_depth: int = 0

    def get_text(self) -> str:
        """Return the text, with an empty line between blocks."""
        return "".join(self._parts).strip()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Open the element ``tag`` with ``attributes``."""
        if len(self._open_elements) > MAX_HTML_DEPTH:
            raise InputError(f"{self.location} nests elements over {MAX_HTML_DEPTH:,} levels deep.")
        separator = "\n\n" if tag in _BLOCK_ELEMENTS else ""
        is_excluded = self._open_elements[-1][2] or tag in _EXCLUDED_ELEMENTS
        if attributes:
            roles = " ".join(attributes.get(name, "") for name in ("class", "role", "epub:type")).split()
            is_excluded |= "hidden" in attributes or not _EXCLUDED_ROLES.isdisjoint(roles)
            if tag == "div" and not _VERSE_CLASSES.isdisjoint(roles):
                separator = " "
            if tag == "meta" and (name := next(filter(None, map(attributes.get, _META_KEYS)), None)):
                self.meta.setdefault(name.lower(), attributes.get("content", ""))
        self._open_elements.append((tag, separator, is_excluded))
        self._preformatted_depth += tag == "pre"
        self._parts.append("\n" if tag == "br" else separator)

    def end(self, tag: str) -> None:
        """Close the element ``tag``."""
        if len(self._open_elements) > 1:
            self._preformatted_depth -= tag == "pre"
            self._parts.append(self._open_elements.pop()[1])

    def data(self, text: str) -> None:
        """Append ``text`` to the open element."""
        tag, _, is_excluded = self._open_elements[-1]
        if tag == "title" and self._open_elements[-2][0] == "head":
            self.title_parts.append(text)
        elif not is_excluded:
            self._parts.append(text if self._preformatted_depth else _WHITESPACE_PATTERN.sub(" ", text))

    def close(self) -> None:
        """End the document."""
