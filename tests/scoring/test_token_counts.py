from collections import Counter
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.scoring import corpus_counts
from lscd_gen.scoring.token_counts import BOUNDARY_ID, WINDOW_SIZE, TokenisedCorpus, count_tokens


@given(st.lists(st.lists(st.sampled_from("abc."), max_size=12), min_size=1, max_size=6))
def test_cooccurrences_match_direct_count_within_sentences(texts):
    records = [(".abc", "first", 0), *((text, str(index), 1) for index, text in enumerate(texts))]
    corpus = replace(TokenisedCorpus.from_texts(records), word_ids=np.array([BOUNDARY_ID, 1, 2, 3]))
    counts = count_tokens(corpus, 2, {"a": [1], "b": [2], "c": [3]})
    expected = Counter(
        (word, context)
        for text in texts
        for sentence in "".join(text).split(".")
        for index, word in enumerate(sentence)
        for context_index, context in enumerate(sentence)
        if 0 < abs(index - context_index) <= WINDOW_SIZE
    )
    words = counts.vocabulary.words
    assert counts.count_cooccurrences(1).toarray().tolist() == [
        [expected[word, context] for context in words] for word in words
    ]
    assert counts.period_counts[1].tolist() == [sum(text.count(word) for text in texts) for word in words]


def test_vocabulary_and_contexts_are_limited_but_keep_rare_target(monkeypatch):
    monkeypatch.setattr(corpus_counts, "MAX_VOCABULARY_SIZE", 3)
    monkeypatch.setattr(corpus_counts, "MAX_CONTEXT_WORDS", 2)
    corpus = TokenisedCorpus.from_texts([("z" + "a" * 9 + "b" * 8 + "c" * 7 + "d" * 6, "first", 0)])
    counts = count_tokens(corpus, 1, {"z": [0]})
    assert counts.vocabulary.words == ["a", "b", "c", "z"]
    assert counts.count_cooccurrences(0).shape == (4, 2)
    assert counts.document_sizes.tolist() == [31]
