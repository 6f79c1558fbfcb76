"""Reader for EPUB books."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lscd_gen.corpus.files import MAX_TEXT_LENGTH, build_length_error
from lscd_gen.corpus.items import Exclusion, Item, Text
from lscd_gen.corpus.readers.archives import open_zip_package
from lscd_gen.corpus.readers.document_metadata import apply_embedded_metadata
from lscd_gen.corpus.readers.gutenberg import strip_gutenberg_licence
from lscd_gen.corpus.readers.html_documents import parse_html
from lscd_gen.corpus.readers.xml_parsing import (
    MAX_MARKUP_NODES,
    build_node_count_error,
    get_element_text,
    parse_xml,
)
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

_EVENT_ATTRIBUTE = "{http://www.idpf.org/2007/opf}event"
_REPUBLISHER_PATTERN = re.compile(r"gutenberg|standard ?ebooks|wikisource", re.I)


def read_epub(path: Path, defaults: Text, layout: Layout) -> Iterator[Item]:
    """Yield ``defaults`` with the chapters of ``path`` in order. EPUB is UTF-8, so ``layout`` is unused."""
    with open_zip_package(path) as read_member:
        rootfile = parse_xml(read_member("META-INF/container.xml"), path).find(".//{*}rootfile[@full-path]")
        if rootfile is None:
            raise InputError(f"{path} is not an EPUB file: its container.xml has no rootfile.")
        package = parse_xml(read_member(rootfile.get("full-path")), path)
        contents = [read_member(name) for name in _list_chapters(package, rootfile.get("full-path"))]
    if sum(content.count(b"<") - content.count(b"</") for content in contents) > MAX_MARKUP_NODES:
        raise build_node_count_error(path)
    try:
        chapters = [parse_html(content.decode("utf-8-sig"), path).get_text() for content in contents]
    except UnicodeError:
        yield Exclusion("EPUB files that are encrypted or not UTF-8", path.name)
        return
    defaults.text = "\n\n".join(chapters)
    if len(defaults.text) > MAX_TEXT_LENGTH:
        raise build_length_error(path)
    apply_embedded_metadata(
        defaults,
        title=get_element_text(package.find("{*}metadata//{*}title")),
        author=get_element_text(package.find("{*}metadata//{*}creator")),
        fallback_date=_find_publication_date(package),
    )
    yield strip_gutenberg_licence(defaults)


def _list_chapters(package: Any, package_name: str) -> list[str]:
    """Return the member names in reading order, without the table of contents and the copyright page."""
    excluded_links = {
        reference.get("href")
        for reference in package.iterfind("{*}guide/{*}reference")
        if reference.get("type") in ("toc", "copyright-page", "colophon")
    }
    links = {
        item.get("id"): item.get("href", "")
        for item in package.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "html")
        and "nav" not in item.get("properties", "").split()
        and item.get("href") not in excluded_links
    }
    chapter_links = (links.get(item.get("idref")) for item in package.iterfind("{*}spine/{*}itemref"))
    directory = posixpath.dirname(package_name)
    names = (posixpath.normpath(posixpath.join(directory, unquote(link))) for link in chapter_links if link)
    return list(dict.fromkeys(names))


def _find_publication_date(package: Any) -> str:
    dates = {
        date.get(_EVENT_ATTRIBUTE, "publication"): get_element_text(date)
        for date in package.iterfind("{*}metadata//{*}date")
    }
    # These projects give the release date of the e-book.
    is_republished = _REPUBLISHER_PATTERN.search(get_element_text(package.find("{*}metadata")))
    return dates.get("original-publication") or ("" if is_republished else dates.get("publication", ""))
