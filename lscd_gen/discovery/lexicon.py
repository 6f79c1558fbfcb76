"""The lemmas of a corpus, with their counts and a filter for names, noise and function words."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from lscd_gen.corpus.language import fold_word, is_known_word, lemmatise_word
from lscd_gen.corpus.matcher import list_lemmas
from lscd_gen.corpus.tokens import UNSPACED_SCRIPT_PATTERN
from lscd_gen.discovery.token_stream import STOP_ID, TokenStream
from lscd_gen.schemas.arrays import Integers, Mask

MIN_OCCURRENCES = 5
MAX_FUNCTION_WORDS = 60
"""The most frequent words are excluded, since in any language they are mostly function words."""
NAME_CAPITALISATION_THRESHOLD = 0.8
"""A word that is capitalised more often inside sentences is a name. *Union* and *bank* are below it."""
TYPO_FREQUENCY_RATIO = 20
"""An unknown word is a typo or OCR error if a word one edit away is this many times as frequent."""


@dataclass(frozen=True)
class Lexicon:
    """The lemmas of a ``TokenStream``.

    Attributes:
        words: The lemmas. The first is empty, and represents all numbers and tagged names.
        word_ids: For each of the stream's forms, its index in ``words``.
        has_name_capital: For each form, whether it is capitalised in a corpus where that marks a name.
        counts: Occurrences, periods × words.
        is_content_word: For each word, False if it is a name, noise, a function word or very rare.
    """

    words: list[str]
    word_ids: Integers
    has_name_capital: Mask
    counts: Integers
    is_content_word: Mask

    @classmethod
    def from_stream(cls, stream: TokenStream, language: str) -> Lexicon:
        """Lemmatise and count the forms of ``stream``, whose language code is ``language``."""
        attested_forms = set(map(fold_word, stream.forms))
        lemmas = [_select_lemma(form, language, attested_forms) for form in stream.forms]
        id_by_lemma: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        word_ids = np.array([id_by_lemma[fold_word(lemma)] for lemma in lemmas], np.int32)
        is_capitalised = np.array([form[0].isupper() for form in stream.forms])
        counts, medial_counts, capitalised_counts, form_counts = _count_tokens(
            stream, word_ids, is_capitalised, len(id_by_lemma)
        )
        words = [""] * len(id_by_lemma)
        # Each word takes the spelling of the lemma of its most frequent form.
        for form_id in np.argsort(form_counts, kind="stable").tolist():
            words[word_ids[form_id]] = lemmas[form_id]

        totals = counts.sum(0)
        case_marks_names = stream.case_marks_names
        capitalised_shares = (capitalised_counts[case_marks_names].sum(0) + 1) / (
            medial_counts[case_marks_names].sum(0) + 1
        )
        is_name = counts[case_marks_names].any(0) & (capitalised_shares > NAME_CAPITALISATION_THRESHOLD)
        is_content_word = (totals >= MIN_OCCURRENCES) & ~is_name
        function_word_count = min(MAX_FUNCTION_WORDS, len(words) // 50)
        is_content_word[np.argsort(-totals, kind="stable")[:function_word_count]] = False
        is_content_word[_find_noise_words(words, totals, np.flatnonzero(is_content_word), language)] = False
        return cls(words, word_ids, is_capitalised & case_marks_names.all(), counts, is_content_word)


def _select_lemma(form: str, language: str, attested_forms: set[str]) -> str:
    surface_form, separator, tagged_lemma = form.partition("\t")
    if any(map(str.isdigit, surface_form)):
        return ""
    if separator:
        return tagged_lemma
    lemma, alternative = lemmatise_word(surface_form, language), list_lemmas(surface_form, language)[-1]
    # The dictionary's lemma can be an archaic spelling that the corpus never uses, or a participle.
    is_unreliable = fold_word(lemma) not in attested_forms or lemma.endswith("ing")
    has_alternative = alternative != fold_word(lemma) and alternative in attested_forms
    return alternative if is_unreliable and has_alternative else lemma


def _count_tokens(
    stream: TokenStream, word_ids: Integers, is_capitalised: Mask, word_count: int
) -> tuple[Integers, Integers, Integers, Integers]:
    """Return the counts of all, sentence-medial and capitalised medial tokens, and the count of each form.

    The first three are periods × words.
    """
    tables = np.zeros((3, len(stream.periods) * word_count), np.int32)
    form_counts = np.zeros(len(stream.forms), np.int64)
    for positions, text_indices in stream.iter_chunks():
        form_ids = stream.get_form_ids(positions)
        cells = stream.period_indices[text_indices] * word_count + word_ids[form_ids]
        is_medial = stream.get_form_ids(positions - 1) != STOP_ID
        cells_by_table = cells, cells[is_medial], cells[is_medial & is_capitalised[form_ids]]
        for table, table_cells in zip(tables, cells_by_table, strict=True):
            table += np.bincount(table_cells, minlength=len(table))
        form_counts += np.bincount(form_ids, minlength=len(form_counts))
    counts, medial_counts, capitalised_counts = tables.reshape(3, -1, word_count)
    return counts, medial_counts, capitalised_counts, form_counts


def _find_noise_words(
    words: list[str], totals: Integers, candidate_ids: Integers, language: str
) -> list[int]:
    """Return the ``candidate_ids`` of fragments and of misspellings of much more frequent words."""
    max_total_by_variant: dict[str, int] = {}
    for word_id in np.flatnonzero(totals >= TYPO_FREQUENCY_RATIO * MIN_OCCURRENCES):
        for variant in _generate_deletion_variants(words[word_id]):
            max_total_by_variant[variant] = max(max_total_by_variant.get(variant, 0), totals[word_id])

    def is_noise(word: str, total: int) -> bool:
        if len(word) < 3:
            return not UNSPACED_SCRIPT_PATTERN.search(word)
        neighbour_total = max(max_total_by_variant.get(key, 0) for key in _generate_deletion_variants(word))
        return neighbour_total >= TYPO_FREQUENCY_RATIO * total and not is_known_word(word, language)

    return [word_id for word_id in candidate_ids.tolist() if is_noise(words[word_id], totals[word_id])]


def _generate_deletion_variants(word: str) -> set[str]:
    """Return ``word`` and its one-character deletions. Words at edit distance 1 share a variant."""
    word = fold_word(word)[:40]
    return {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}
