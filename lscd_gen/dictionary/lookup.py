"""Looking up target words among a dictionary's headwords."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.targets import normalise_pos_tag, split_tag
from lscd_gen.schemas.dictionary import ListedSense


def look_up_words(dictionary: Sequence[ListedSense], words: Iterable[str]) -> dict[str, list[ListedSense]]:
    """Find each word's senses. Case is ignored unless a headword matches exactly.

    Args:
        dictionary: All the senses.
        words: The target words. A part-of-speech tag, as in ``row_vb``, excludes other parts of speech.

    Returns:
        Word → its senses, possibly none.
    """
    senses_by_headword = defaultdict(list)
    for sense in dictionary:
        senses_by_headword[fold_word(sense.headword)].append(sense)

    def find_senses(word: str) -> list[ListedSense]:
        lemma, pos = split_tag(word)
        spellings = word, lemma, lemma.replace("_", " ")
        senses = [
            sense for key in dict.fromkeys(map(fold_word, spellings)) for sense in senses_by_headword[key]
        ]
        senses = [sense for sense in senses if sense.headword in spellings] or senses
        return [sense for sense in senses if not pos or normalise_pos_tag(sense.pos.rstrip(".")) in (pos, "")]

    return {word: find_senses(word) for word in words}
