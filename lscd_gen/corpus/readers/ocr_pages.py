"""Readers for ALTO and PAGE XML, the OCR formats of newspaper and manuscript archives."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.readers.document_metadata import apply_embedded_metadata, has_table_field
from lscd_gen.corpus.readers.file_contents import read_bytes
from lscd_gen.corpus.readers.xml_parsing import get_element_text, get_local_name, parse_xml, read_root_name
from lscd_gen.schemas.text import Layout

_ALTO_MARGIN_TAGS = ("{*}TopMargin", "{*}BottomMargin", "{*}LeftMargin", "{*}RightMargin")
_EXCLUDED_REGION_TYPES = {"header", "footer", "page-number", "catch-word", "signature-mark"}
_CUSTOM_TYPE_PATTERN = re.compile(r"structure\s*\{\s*type:\s*([\w-]+)")
# A bare number in the name of an image may be a frame number, so only a full date counts.
_IMAGE_DATE_PATTERN = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d-?(?:0[1-9]|1[0-2])-?[0-3]\d(?!\d)")
_PAGE_NUMBER_PATTERN = re.compile(r"(?<=.)[-_./](?:(?:page|seq|p)[-_]?\d{1,5}(?:/ocr)?|0\d{2,7})$", re.I)


def is_alto(path: Path, layout: Layout) -> bool:
    """Return True if ``path`` is ALTO. XML declares its encoding, so ``layout`` is unused."""
    return read_root_name(path).lower() == "alto"


def is_page_xml(path: Path, layout: Layout) -> bool:
    """Return True if ``path`` is PAGE XML. XML declares its encoding, so ``layout`` is unused."""
    return read_root_name(path) == "PcGts"


def read_alto(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield ``defaults`` with the text of the pages in ``path``, without margins. ``layout`` is unused."""
    root = parse_xml(read_bytes(path), path)
    etree.strip_elements(root, *_ALTO_MARGIN_TAGS)
    parts: list[str] = []
    separator, has_whole_word = "", False
    for element in root.iter("{*}TextBlock", "{*}TextLine", "{*}String", "{*}HYP"):
        match get_local_name(element.tag):
            case "TextBlock":
                separator = "\n" if parts and parts[-1].endswith("-") else "\n\n"
            case "TextLine":
                separator = separator if separator == "\n\n" else "\n"
            case "HYP" if not has_whole_word and parts and not parts[-1].endswith("-"):
                parts.append("-")
            case "String":
                # Both parts of a hyphenated word have the whole word in SUBS_CONTENT.
                part_type = element.get("SUBS_TYPE")
                is_repeated = part_type == "HypPart2" and has_whole_word
                whole_word = element.get("SUBS_CONTENT") if part_type == "HypPart1" else None
                has_whole_word = bool(whole_word)
                if not is_repeated:
                    parts.append(separator + (whole_word or element.get("CONTENT", "")))
                separator = " "
    yield _build_page(path, defaults, "".join(parts), get_element_text(root.find(".//{*}fileName")))


def read_page_xml(path: Path, defaults: Text, layout: Layout) -> Iterator[Text]:
    """Yield ``defaults`` with the text regions of ``path`` in reading order. ``layout`` is unused."""
    root = parse_xml(read_bytes(path), path)
    for group in list(root.iter("{*}OrderedGroup", "{*}OrderedGroupIndexed")):
        group[:] = sorted(group, key=_get_index)
    ranks = {
        reference.get("regionRef"): rank for rank, reference in enumerate(root.iterfind(".//*[@regionRef]"))
    }
    regions = sorted(root.iter("{*}TextRegion"), key=lambda region: ranks.get(region.get("id"), len(ranks)))
    text = "\n\n".join(_get_region_text(region) for region in regions if not _is_excluded_region(region))
    image_names = (page.get("imageFilename", "") for page in root.iterfind("{*}Page"))
    yield _build_page(path, defaults, re.sub(r"(?<=[-¬⸗])\n\n", "\n", text), next(image_names, ""))


def _get_index(element: Any) -> int:
    index = element.get("index", "")[:9]
    return int(index) if index.isdecimal() else 0


def _is_excluded_region(region: Any) -> bool:
    # Transkribus stores the type in the custom attribute.
    types = [region.get("type"), *_CUSTOM_TYPE_PATTERN.findall(region.get("custom", ""))]
    return not _EXCLUDED_REGION_TYPES.isdisjoint(types)


def _get_region_text(region: Any) -> str:
    """Return the text of one level only: a region, its lines and their words can each repeat it."""
    lines = (
        _get_transcription(line) or " ".join(map(_get_transcription, line.iterfind("{*}Word")))
        for line in region.iterfind("{*}TextLine")
    )
    has_subregions = region.find("{*}TextRegion") is not None
    return "\n".join(filter(None, lines)) or ("" if has_subregions else _get_transcription(region))


def _get_transcription(element: Any) -> str:
    transcription = min(element.iterfind("{*}TextEquiv"), key=_get_index, default=None)
    return "" if transcription is None else (transcription.findtext("{*}Unicode") or "").strip()


def _build_page(path: Path, page: Text, text: str, image_name: str) -> Text:
    """Set the text of ``page``, name it after its issue or book, and date it if its path does not."""
    page.text = text.strip()
    if document := _PAGE_NUMBER_PATTERN.sub("", page.document):
        page.document = document
    if not has_table_field(page, "date") and (mets_path := _find_mets_file(path)):
        mets = parse_xml(read_bytes(mets_path), mets_path)
        issue_date = get_element_text(mets.find(".//{*}dateIssued"))
        apply_embedded_metadata(page, date=issue_date)
    apply_embedded_metadata(page, fallback_date=next(iter(_IMAGE_DATE_PATTERN.findall(image_name)), ""))
    return page


def _find_mets_file(path: Path) -> Path | None:
    issue_name = _PAGE_NUMBER_PATTERN.sub("", path.stem)
    names = ("mets.xml", "METS.xml", f"{issue_name}_mets.xml", f"{issue_name}-METS.xml")
    return next(filter(Path.is_file, (parent / name for parent in path.parents[:2] for name in names)), None)
