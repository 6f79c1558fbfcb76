"""Parsing of target words and part-of-speech tags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lscd_gen.corpus.encodings import Encoding
from lscd_gen.corpus.word_lists import read_word_list, split_words
from lscd_gen.errors import InputError

Words = str | Iterable[str] | None

# The tags of Universal Dependencies, the Penn Treebank, CLAWS and STTS.
_TAG_PATTERNS = {
    "noun": re.compile(r"noun|n|nn(?!p)\w{0,2}|nd1|subst"),
    "verb": re.compile(r"verb|aux|v|v[bvahdm]\w{0,4}"),
    "adjective": re.compile(r"adjective|adj[ad]?|j|jj\w?|aj\w"),
    "adverb": re.compile(r"adverb|adv|rb[rs]?|rr\w?|av0"),
    "name": re.compile(r"propn|nnps?|np\w{0,2}|ne"),
}
_SURROGATE_PATTERN = re.compile(r"[\ud800-\udfff]")
_TAGGED_WORD_PATTERN = re.compile(r"(.+)_(\w+)")


@dataclass(frozen=True)
class Target:
    """A word or phrase to find, with its spellings and an optional part of speech."""

    name: str
    """The key of its results."""
    spellings: tuple[str, ...]
    pos: str = ""
    excluded_forms: tuple[str, ...] = ()
    """Forms that are not hits, in any letter case."""


@lru_cache(maxsize=4096)
def normalise_pos_tag(tag: str) -> str:
    """Map ``tag`` to ``noun``, ``verb``, ``adjective``, ``adverb``, ``name`` or an empty string."""
    return next(
        (name for name, pattern in _TAG_PATTERNS.items() if pattern.fullmatch(tag.strip().lower())), ""
    )


def split_tag(word: str) -> tuple[str, str]:
    """Split ``word`` into lemma and part of speech: ``record_vb`` yields ``("record", "verb")``."""
    match = _TAGGED_WORD_PATTERN.fullmatch(word) if "_" in word else None
    if match and (pos := normalise_pos_tag(match[2])):
        return match[1], pos
    return word, ""


def parse_target(entry: str) -> Target:
    """Parse ``entry``: a word or phrase, then any ``|spelling``, ``|-excluded form`` and ``_tag``."""
    words, pos = split_tag(entry)
    spellings = tuple(" ".join(part.replace("_", " ").split()) for part in words.split("|"))
    if _SURROGATE_PATTERN.search(entry) or not all(any(map(str.isalnum, spelling)) for spelling in spellings):
        raise InputError(f"{entry!r} is not a word.")
    excluded_forms = tuple(part[1:].strip() for part in spellings[1:] if part.startswith("-"))
    spellings = (spellings[0], *(part for part in spellings[1:] if not part.startswith("-")))
    return Target(words.split("|")[0].strip() + entry[len(words) :], spellings, pos, excluded_forms)


def parse_targets(words: Words, encoding: Encoding = "utf-8") -> list[Target]:
    """Parse ``words`` (a list, ``"a,b"`` or ``"@FILE"``, decoded by ``encoding``) into distinct targets."""
    if words is None:
        return []
    if isinstance(words, str):
        is_file = words.startswith("@")
        words = read_word_list(Path(words[1:]).expanduser(), encoding) if is_file else split_words(words)
    entries = [" ".join(word.strip().strip('"“”').split()) for word in words]
    targets = {target.name: target for target in map(parse_target, filter(None, entries))}
    if not targets:
        raise InputError("The list of words is empty.")
    return list(targets.values())
