"""Selection of one format for each text that a corpus distributes in several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lscd_gen.corpus.files import get_format_suffix
from lscd_gen.corpus.items import Exclusion, Item, Text
from lscd_gen.corpus.readers.coha import TEXT_ID_KEY
from lscd_gen.corpus.readers.parlamint import SITTING_NAME_PATTERN, get_base_name
from lscd_gen.corpus.readers.registry import find_reader
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

REDUNDANT_FORMAT_REASON = "also present in another format"

# Tagged formats first, then those with the most structure.
_SUFFIXES_BY_PREFERENCE = (
    *(".vert", ".vrt", ".conllu", ".xml", ".tei", ".epub", ".docx", ".xhtml", ".html", ".htm"),
    *(".txt", ".text", ".md", ".pdf"),
)
_FORMAT_NAME_PATTERN = re.compile(
    r"(?<![a-z])(?:vert|vrt|conllu|xml|tei|ana|alto|epub|docx|html|txt|text|plain|pdf|level\d)(?![a-z])"
)
_OPENING_WORD_COUNT = 300


def find_redundant_files(files: Iterable[Path], layout: Layout) -> dict[Path, Path]:
    """Map each of ``files`` that repeats another's text, read with ``layout``, to the one that is preferred.

    Two files are compared only if their paths differ in nothing but the names of formats.
    """
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in files:
        if get_format_suffix(path) in _SUFFIXES_BY_PREFERENCE:
            groups[_get_group_key(path)].append(path)
    redundant_files: dict[Path, Path] = {}
    for paths in (paths for paths in groups.values() if len(paths) > 1):
        preferred, *others = sorted(paths, key=_rank_format)
        if not SITTING_NAME_PATTERN.fullmatch(get_base_name(preferred)):
            opening = _read_opening(preferred, layout)
            others = [path for path in others if _is_same_text(opening, _read_opening(path, layout))]
        redundant_files |= dict.fromkeys(others, preferred)
    return redundant_files


def exclude_redundant_texts(items: Iterable[Item]) -> Iterator[Item]:
    """Yield ``items``, but exclude a COHA or COCA text that was already read in its other form."""
    has_tags_by_text: dict[tuple[str, int | None], bool] = {}
    for item in items:
        if isinstance(item, Text) and (text_id := item.metadata.get(TEXT_ID_KEY)):
            has_tags = item.tokens is not None
            if has_tags_by_text.setdefault((text_id, item.year), has_tags) != has_tags:
                item = Exclusion(REDUNDANT_FORMAT_REASON, item.document)
        yield item


def _get_group_key(path: Path) -> tuple[str, ...]:
    name = get_base_name(path)
    if sitting := SITTING_NAME_PATTERN.fullmatch(name):
        return sitting[1], sitting[3]
    return re.sub(r"[\W_]+", " ", _FORMAT_NAME_PATTERN.sub("", str(path.parent).lower())).strip(), name


def _rank_format(path: Path) -> tuple[bool, int, bool]:
    sitting = SITTING_NAME_PATTERN.fullmatch(get_base_name(path))
    is_translation = bool(sitting and sitting[2])
    is_annotated = ".ana." in path.name or "level2" in path.parts
    return is_translation, _SUFFIXES_BY_PREFERENCE.index(get_format_suffix(path)), not is_annotated


def _read_opening(path: Path, layout: Layout) -> set[tuple[str, ...]]:
    """Return the word trigrams at the start of ``path``. A read error is raised by the full read later."""
    words: list[str] = []
    if reader := find_reader(path, layout):
        with suppress(InputError):
            for item in islice(reader.read_items(path, lambda _: Text(""), layout), _OPENING_WORD_COUNT):
                if isinstance(item, Text):
                    words += re.findall(r"\w+", item.text[: 10 * _OPENING_WORD_COUNT].lower())
                if len(words) >= _OPENING_WORD_COUNT:
                    break
    return set(zip(words, words[1:], words[2:_OPENING_WORD_COUNT], strict=False))


def _is_same_text(opening: set[tuple[str, ...]], other_opening: set[tuple[str, ...]]) -> bool:
    return 2 * len(opening & other_opening) > max(len(opening), len(other_opening))
