"""Extraction of running text and tokens from the body of a TEI document."""

import re
from functools import lru_cache
from typing import Any

from lscd_gen.corpus.readers.tagged_text import TaggedTextBuilder, build_fragment
from lscd_gen.corpus.readers.xml_parsing import get_local_name

_EXCLUDED_ELEMENTS = {
    "note",
    "fw",
    "del",
    "figDesc",
    "rdg",
    "desc",
    "speaker",
    "teiHeader",
    "formula",
    "linkGrp",
}
_BLOCK_ELEMENTS = {"p", "ab", "div", "head", "lg", "item", "cell", "u", "sp", "titlePart", "opener", "closer"}
_SEPARATORS_BY_ELEMENT = dict.fromkeys(_BLOCK_ELEMENTS, "\n\n") | {"l": "\n", "s": "\n"}
_BREAK_ELEMENTS = {"lb", "pb", "cb"}
_EDITORIAL_ELEMENTS = ("corr", "reg", "expan")
_HYPHENS = "-¬⸗\xad"
_WORD_BREAK_PATTERN = re.compile(rf"[{_HYPHENS}]\n|\s")
_UNIVERSAL_TAG_PATTERN = re.compile(r"UPosTag=(\w+)")


class TeiTextExtractor:
    """Walks elements and appends their text to builders.

    Whitespace is deferred until the next text, so that indentation, page furniture and consecutive line
    breaks neither split a word nor end a paragraph.
    """

    def __init__(self) -> None:
        self._builder = TaggedTextBuilder()
        self.segments: list[tuple[Any, TaggedTextBuilder]] = [(None, self._builder)]
        """Each utterance that has a speaker, or None for the text between them, with its text."""
        self._separator = ""
        self._is_joined = self._follows_token = False

    def append_children(self, element: Any) -> None:
        """Append the content of ``element``."""
        self._append_text(element.text)
        for child in element:
            name = get_local_name(child.tag)
            if name == "w":
                self._append_word(child)
            elif name not in _EXCLUDED_ELEMENTS:
                self._append_element(child, name)
            if tail := child.tail:
                if tail.isspace():
                    self._separator = self._separator or " "
                else:
                    self._append_text(tail)

    def get_text(self) -> str:
        """Return the text of the current segment."""
        return "".join(fragment[0] for fragment in self._builder.fragments)

    def _append_element(self, element: Any, name: str) -> None:
        if name == "choice":
            edited = [child for child in element if get_local_name(child.tag) in _EDITORIAL_ELEMENTS]
            for reading in (edited or element)[:1]:
                if get_local_name(reading.tag) == "w":
                    self._append_word(reading)
                else:
                    self.append_children(reading)
        elif name in _BREAK_ELEMENTS:
            self._append_break(element)
        elif name in ("pc", "c"):
            join = element.get("join")
            self._is_joined |= join in ("left", "both")
            self.append_children(element)
            self._is_joined, self._follows_token = join in ("right", "both"), True
        elif name == "u" and element.get("who"):
            self._start_segment(element)
            self.append_children(element)
            self._start_segment(None)
        else:
            separator = _SEPARATORS_BY_ELEMENT.get(name, "")
            if name == "seg" and get_local_name(element.getparent().tag) == "u":
                separator = "\n"
            self._request_separator(separator)
            self.append_children(element)
            self._request_separator(separator)

    def _start_segment(self, utterance: Any) -> None:
        self._builder = TaggedTextBuilder()
        self.segments.append((utterance, self._builder))

    def _request_separator(self, separator: str) -> None:
        if separator and self._separator != "\n\n":
            self._separator = separator

    def _pop_separator(self) -> str:
        separator = "" if self._is_joined and self._separator != "\n\n" else self._separator
        self._separator, self._is_joined = "", False
        return separator

    def _append_text(self, text: str | None) -> None:
        if not text:
            return
        if text[0].isspace():
            self._separator = self._separator or " "
        if words := text.split():
            self._builder.fragments.append((self._pop_separator() + " ".join(words), 0, "", ""))
            self._separator, self._follows_token = " " if text[-1].isspace() else "", False

    def _append_break(self, element: Any) -> None:
        fragments = self._builder.fragments
        if element.get("break") != "no":
            # A hyphen before a plain line break may be part of the word; dehyphenate_text decides.
            self._request_separator("\n")
            return
        self._is_joined = True
        if fragments and not fragments[-1][1]:
            fragments[-1] = (fragments[-1][0].rstrip(_HYPHENS), 0, "", "")

    def _append_word(self, element: Any) -> None:
        attributes, has_children = dict(element.items()), len(element) > 0
        form = element.text or ""
        if has_children:
            extractor = TeiTextExtractor()
            extractor.append_children(element)
            form = _WORD_BREAK_PATTERN.sub("", extractor.get_text())
        elif not form.isalnum():
            form = " ".join(form.split())
        join = attributes.get("join")
        if self._is_joined or join in ("left", "both"):
            separator = "\n\n" if self._separator == "\n\n" else ""
        else:
            separator = self._separator or (" " if self._follows_token else "")
        lemma = attributes.get("lemma", "")
        subwords = element.findall("{*}w[@lemma]") if has_children and not lemma else ()
        if subwords:
            self._builder.fragments.append((separator + form, 0, "", ""))
            for subword in subwords:
                self._builder.append_subword(len(form), subword.get("lemma"), _get_tag(subword.attrib))
        else:
            self._builder.fragments.append(build_fragment(form, lemma, _get_tag(attributes), separator))
        self._separator, self._is_joined, self._follows_token = "", join in ("right", "both"), True


def _get_tag(attributes: dict[str, str]) -> str:
    if "msd" not in attributes:
        return attributes.get("pos") or attributes.get("type", "")
    return _select_tag(attributes["msd"], attributes.get("pos") or attributes.get("type"))


@lru_cache(maxsize=4096)
def _select_tag(description: str, tag: str | None) -> str:
    """Prefer the universal tag in ``description``, since ``tag`` is specific to the language."""
    universal_tag = _UNIVERSAL_TAG_PATTERN.match(description)
    return universal_tag[1] if universal_tag else tag or description.partition("|")[0]
