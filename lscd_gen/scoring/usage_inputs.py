"""Converts a concordance to the inputs of scorers."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.schemas.text import Concordance, Usage
from lscd_gen.scoring.contexts import lemmatise_context
from lscd_gen.scoring.corpus_counts import CorpusCounts
from lscd_gen.scoring.protocol import Requirement, WordComparison
from lscd_gen.scoring.token_counts import TokenisedCorpus, count_tokens

_USAGES_PER_BATCH = 5_000
"""Model outputs are held for about this many usages at a time."""


def iter_annotated_words(
    concordance: Concordance, model: CalibratedModel | None, requirements: Collection[Requirement], seed: int
) -> Iterator[WordComparison]:
    """Yield each word of ``concordance`` with its usages, ``seed``, and the outputs of ``model``, if any.

    Substitutes and definitions are generated only if they are in ``requirements``.
    """
    describe = "substitutes" in requirements or "definitions" in requirements
    for batch in _batch_words(concordance):
        batch_usages = [usage for usages in batch.values() for usage in usages]
        readings = iter(model.annotate_usages(batch_usages, describe=describe) if model else ())
        for word, usages in batch.items():
            comparison = WordComparison(word, concordance.language, seed, usages)
            if model and usages:
                word_readings = [next(readings) for _ in usages]
                vectors = np.array([reading.vector for reading in word_readings])
                comparison = replace(
                    comparison, vectors=vectors, profile=model.profile, readings=word_readings
                )
                if "definitions" in requirements:
                    definition_vectors = model.embed_texts([reading.definition for reading in word_readings])
                    comparison = replace(comparison, definition_vectors=definition_vectors)
            yield comparison


def count_usage_contexts(concordance: Concordance) -> CorpusCounts:
    """Count the contexts of the usages in ``concordance`` as a corpus, with each target as its word."""
    index_by_label = {period.label: index for index, period in enumerate(concordance.periods)}

    def encode_usage(usage: Usage) -> tuple[list[str], str, int]:
        left, right = lemmatise_context(usage, concordance.language)
        return [*left, usage.word, *right], usage.document or usage.id, index_by_label[usage.period]

    corpus = TokenisedCorpus.from_texts(map(encode_usage, concordance.usages))
    targets = set(concordance.words)
    target_ids = {word: [index] for index, word in enumerate(corpus.words) if word in targets}
    return count_tokens(corpus, len(index_by_label), target_ids)


def _batch_words(concordance: Concordance) -> Iterator[dict[str, list[Usage]]]:
    usages_by_word: dict[str, list[Usage]] = {word: [] for word in concordance.words}
    for usage in concordance.usages:
        usages_by_word[usage.word].append(usage)
    batch, usage_count = {}, 0
    for word, usages in usages_by_word.items():
        batch[word] = usages
        if (usage_count := usage_count + len(usages)) >= _USAGES_PER_BATCH:
            yield batch
            batch, usage_count = {}, 0
    yield batch
