"""A whole corpus as one array of token IDs, at four bytes per token."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from lscd_gen.corpus.items import Text
from lscd_gen.corpus.names import NameRecogniser
from lscd_gen.corpus.stream import Corpus
from lscd_gen.corpus.tokens import mask_non_word_characters
from lscd_gen.schemas.arrays import Integers, Mask
from lscd_gen.schemas.text import Period

# Punctuation is a cue to a word's syntactic role. Click letters replace it, since tokenisation keeps letters.
STOP_TOKEN, COMMA_TOKEN = "ǀ", "ǁ"
STOP_ID = 0
STOP_PUNCTUATION = (".", "!", "?", ";", ":", "。", "\n\n")
_CHUNK_SIZE = 4_000_000


@dataclass(frozen=True)
class TokenStream:
    """The concatenated tokens of a corpus. A position is an index in ``tokens``.

    Attributes:
        language: The language code.
        forms: The distinct forms. In a tagged file, a tab and the lemma follow; a name's lemma is empty.
        tokens: Each token's index in ``forms``.
        periods: The periods, in order.
        documents: The document names.
        text_offsets: The position at which each text starts.
        period_indices: Each text's index in ``periods``.
        document_ids: Each text's index in ``documents``.
        years: Each text's year, or 0 if it is undated.
        case_marks_names: For each period, False if it capitalises common nouns.
    """

    language: str
    forms: list[str]
    tokens: Integers
    periods: list[Period]
    documents: list[str]
    text_offsets: Integers
    period_indices: Integers
    document_ids: Integers
    years: Integers
    case_marks_names: Mask

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> TokenStream:
        """Read and tokenise all the texts of ``corpus``."""
        id_by_form: dict[str, int] = defaultdict(count(2).__next__, {STOP_TOKEN: STOP_ID, COMMA_TOKEN: 1})
        id_by_label: dict[str, int] = defaultdict(count().__next__)
        id_by_document: dict[str, int] = defaultdict(count().__next__)
        tokens, text_records = array("I"), array("q")
        name_recogniser = NameRecogniser(corpus.language)
        for label, text in corpus.iter_texts("Reading"):
            name_recogniser.observe_text(text.text, id_by_label[label])
            text_records.extend(
                (len(tokens), id_by_label[label], id_by_document[text.document], text.year or 0)
            )
            tokens.append(STOP_ID)
            tokens.extend(map(id_by_form.__getitem__, _tokenise_text(text)))
        periods = corpus.get_periods()
        sorted_labels = [period.label for period in periods]
        period_index_by_label_id = np.array([sorted_labels.index(label) for label in id_by_label])
        text_offsets, label_ids, document_ids, years = np.asarray(text_records).reshape(-1, 4).T.copy()
        return cls(
            language=corpus.language,
            forms=list(id_by_form),
            tokens=np.asarray(tokens),
            periods=periods,
            documents=list(id_by_document),
            text_offsets=text_offsets,
            period_indices=period_index_by_label_id[label_ids],
            document_ids=document_ids,
            years=years,
            case_marks_names=np.array(
                [not name_recogniser.capitalises_nouns(id_by_label[label]) for label in sorted_labels]
            ),
        )

    def get_text_indices(self, positions: Integers) -> Integers:
        """Return the index of the text that contains each of ``positions``."""
        return np.searchsorted(self.text_offsets, positions, side="right") - 1

    def get_form_ids(self, positions: Integers) -> Integers:
        """Return the form ID at each of ``positions``, which are clipped to the stream's bounds."""
        return self.tokens.take(positions, mode="clip")

    def iter_chunks(self) -> Iterator[tuple[Integers, Integers]]:
        """Yield all positions and their text indices, in chunks that bound memory use."""
        for start in range(0, len(self.tokens), _CHUNK_SIZE):
            positions = np.arange(start, min(start + _CHUNK_SIZE, len(self.tokens)))
            yield positions, self.get_text_indices(positions)


def _tokenise_text(text: Text) -> list[str]:
    if text.tokens is None:
        marked_text = text.text.replace(",", f" {COMMA_TOKEN} ")
        for stop in STOP_PUNCTUATION:
            marked_text = marked_text.replace(stop, f" {STOP_TOKEN} ")
        return mask_non_word_characters(marked_text).split()
    forms, previous_end = [], 0
    for start, end, lemma, pos in text.tokens:
        separator, form, previous_end = text.text[previous_end:start], text.text[start:end], end
        if separator != " " and ("," in separator or any(stop in separator for stop in STOP_PUNCTUATION)):
            forms.append(COMMA_TOKEN if "," in separator else STOP_TOKEN)
        forms.append(f"{form}\t" if pos == "name" else f"{form}\t{lemma}" if lemma else form)
    return forms
