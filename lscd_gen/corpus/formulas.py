"""Detection of formulas: headings, salutations and sign-offs."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lscd_gen.corpus.passages import PassageList

MAX_FORMULA_WORDS = 8
MIN_FORMULA_DOCUMENTS = 3
MIN_STANDALONE_SHARE = 1 / 3
"""A phrase that is a whole sentence in this share of its occurrences is a formula in longer sentences too."""
_MAX_HEADING_LENGTH = 80
"""Characters."""
_SENTENCE_END_PATTERN = re.compile(r"[.!?。]")
_BLANK_LINE_PATTERN = re.compile(r"\n[^\S\n]*\n")


def is_in_heading(text: str, start: int) -> bool:
    """Return whether offset ``start`` of ``text`` is in a short line that stands apart from later prose."""
    line_end = text.find("\n", start, start + _MAX_HEADING_LENGTH)
    if line_end < 0:
        return False
    preceding_text, _, line = text[max(0, line_end - 2 * _MAX_HEADING_LENGTH) : line_end].rpartition("\n")
    line, following_text = line.strip(), text[line_end : line_end + 1000]
    if len(line) > _MAX_HEADING_LENGTH or line[0].islower():
        return False
    if line.isupper():
        return following_text != following_text.upper()
    is_own_paragraph = not preceding_text.rpartition("\n")[2].strip() and _BLANK_LINE_PATTERN.match(
        following_text
    )
    # Without later punctuation, as in verse or lemmatised text, its absence from this line means nothing.
    return bool(
        is_own_paragraph
        and not _SENTENCE_END_PATTERN.search(line[-3:])
        and _SENTENCE_END_PATTERN.search(following_text)
    )


def find_formula_hits(passages: PassageList, documents: Sequence[int]) -> set[int]:
    """Find the hits of one word that are in a short sentence that recurs across documents.

    Args:
        passages: The passage of each hit.
        documents: The document ID of each hit.

    Returns:
        The indices of those hits.
    """
    standalone_hits: dict[tuple[int, int, str], list[int]] = defaultdict(list)
    for index, words in enumerate(passages.iter_words(range(len(passages)))):
        if len(words) <= MAX_FORMULA_WORDS:
            left, _, right = passages[index]
            standalone_hits[len(left), len(right), " ".join(words)].append(index)
    all_hits: dict[tuple[int, int, str], list[int]] = {
        formula: []
        for formula, indices in standalone_hits.items()
        if len({documents[index] for index in indices}) >= MIN_FORMULA_DOCUMENTS
    }
    # The context sizes of the formulas, by the words beside their hit. A lone word is no set phrase.
    context_sizes: dict[tuple[str, str], set[tuple[int, int]]] = defaultdict(set)
    for formula in all_hits:
        left, _, right = passages[standalone_hits[formula][0]]
        if left or right:
            context_sizes["".join(left[-1:]), "".join(right[:1])].add(formula[:2])
    for index in range(len(passages) if context_sizes else 0):
        left, form, right = passages[index]
        previous, following = "".join(left[-1:]), "".join(right[:1])
        keys = context_sizes.keys() & {(previous, following), (previous, ""), ("", following)}
        for left_size, right_size in {sizes for key in keys for sizes in context_sizes[key]}:
            phrase = " ".join(left[max(0, len(left) - left_size) :] + form + right[:right_size])
            all_hits.get((left_size, right_size, phrase), []).append(index)
    formula_hits: set[int] = set()
    for formula, indices in all_hits.items():
        is_set_phrase = any(formula[:2]) and len(standalone_hits[formula]) >= MIN_STANDALONE_SHARE * len(
            indices
        )
        formula_hits.update(indices if is_set_phrase else standalone_hits[formula])
    return formula_hits
