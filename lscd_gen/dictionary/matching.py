"""Matching each usage to one of a dictionary's senses, or to none."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.context_window import extract_window, sanitise_prompt_text
from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.matcher import list_lemmas
from lscd_gen.dictionary.lookup import look_up_words
from lscd_gen.schemas.arrays import Floats
from lscd_gen.schemas.dictionary import ListedSense
from lscd_gen.schemas.findings import Findings
from lscd_gen.schemas.text import Usage

type MatchInput = tuple[Sequence[Usage], Sequence[ListedSense]]
"""A word's usages and its dictionary senses. Neither is empty."""

MATCH_FEATURES = ("relatedness", "gloss", "context")
MATCH_WEIGHTS = {"generative": (0.96, 1.46, 0.0, -5.31), "encoder": (0.62, 0.0, 1.36, -2.35)}
"""Model kind → feature weights and intercept, fitted by ``python -m evals.training.dictionary_matching``."""
_ENCODER_NOTE = "An encoder's matches to the dictionary are often wrong. Check each against its quotations."
_MAX_EXAMPLES = 3
_MIN_SPELLING_SIMILARITY = 0.6
_MAX_GLOSS_BYTES = 400
"""A gloss must fit an encoder's context, even in a script that is tokenised byte by byte."""


def match_dictionary(
    findings: Findings, dictionary: Sequence[ListedSense], model: CalibratedModel
) -> Findings:
    """Match the sampled usages to a dictionary.

    Args:
        findings: The analysis.
        dictionary: The senses from ``read_dictionary``.
        model: The model that produced ``findings``.

    Returns:
        The findings with ``Entry.dictionary`` set, and ``AnnotatedUsage.listed`` where a sense fits.
    """
    senses_by_word = look_up_words(dictionary, (entry.word for entry in findings.entries))
    inputs = {
        entry.word: (entry.usages, senses_by_word[entry.word])
        for entry in findings.entries
        if entry.usages and senses_by_word[entry.word]
    }
    features = dict(zip(inputs, compute_match_features(list(inputs.values()), model), strict=True))
    entries = []
    for entry in findings.entries:
        usages, senses = entry.usages, senses_by_word[entry.word]
        if entry.word in features:
            log_odds = compute_log_odds(features[entry.word], MATCH_WEIGHTS[get_model_kind(model)])
            # Usages without a sense are unrelated to each other, so each is its own cluster.
            clusters = [usage.sense or -index for index, usage in enumerate(usages)]
            usages = [
                usage.model_copy(update={"listed": senses[row.argmax()].id if row.max() > 0 else ""})
                for usage, row in zip(usages, pool_by_cluster(log_odds, clusters), strict=True)
            ]
        entries.append(entry.model_copy(update={"usages": usages, "dictionary": senses}))
    notes = findings.notes if model.supports_generation else [*findings.notes, _ENCODER_NOTE]
    return findings.model_copy(update={"entries": entries, "notes": notes})


def get_model_kind(model: CalibratedModel) -> str:
    """Return the key of ``MATCH_WEIGHTS`` for ``model``."""
    return "generative" if model.supports_generation else "encoder"


def compute_log_odds(features: Floats, weights: Sequence[float]) -> Floats:
    """Return usages × senses log-odds from ``features`` and ``weights``, whose last is the intercept."""
    return np.asarray(features @ weights[:-1] + weights[-1])


def pool_by_cluster(log_odds: Floats, clusters: Sequence[int]) -> Floats:
    """Return each row of ``log_odds`` averaged with the mean of its cluster in ``clusters``.

    The score of a single usage is noisy.
    """
    membership = np.equal.outer(np.unique(clusters), clusters)
    means = membership @ log_odds / membership.sum(1, keepdims=True)
    return np.asarray((log_odds + membership.T @ means) / 2)


def compute_match_features(inputs: Sequence[MatchInput], model: CalibratedModel) -> list[Floats]:
    """Compute ``MATCH_FEATURES`` for every pair of a usage and a sense of the same word.

    - ``relatedness``: the usage's highest relatedness to the glossed headword or to an example.
    - ``gloss``: its relatedness to the gloss alone, which the word's dominant sense cannot bias.
    - ``context``: the cosine similarity of the sentence embeddings of the context and the gloss.

    Args:
        inputs: Each word's usages and senses.
        model: Computes the sense vectors and sentence embeddings.

    Returns:
        For each input, an array of usages × senses × features.
    """
    all_usages = [usage for usages, _ in inputs for usage in usages]
    all_senses = [sense for _, senses in inputs for sense in senses]
    exemplars = [_build_exemplars(sense, model.language) for sense in all_senses]
    readings = model.annotate_usages(all_usages, describe=False)
    exemplar_readings = iter(
        model.annotate_usages([usage for group in exemplars for usage in group], describe=False)
    )
    exemplar_vectors = [
        np.stack([reading.vector for reading in islice(exemplar_readings, len(group))]) for group in exemplars
    ]
    gloss_readings = model.annotate_usages(
        [build_paraphrase_usage(sense.definition) for sense in all_senses], describe=False
    )
    context_embeddings = model.embed_texts(["".join(extract_window(usage)) for usage in all_usages])
    gloss_embeddings = model.embed_texts(
        [" ".join([sense.definition, *sense.examples[:_MAX_EXAMPLES]]) for sense in all_senses]
    )

    features, row, column = [], 0, 0
    for usages, senses in inputs:
        rows, columns = slice(row, row + len(usages)), slice(column, column + len(senses))
        vectors = np.stack([reading.vector for reading in readings[rows]])
        gloss_vectors = np.stack([reading.vector for reading in gloss_readings[columns]])
        similarities = np.stack([(vectors @ group.T).max(1) for group in exemplar_vectors[columns]], 1)
        word_features = [
            model.profile.compute_relatedness(similarities),
            model.compute_relatedness(vectors, gloss_vectors),
            context_embeddings[rows] @ gloss_embeddings[columns].T,
        ]
        features.append(np.stack(word_features, -1))
        row, column = rows.stop, columns.stop
    return features


def locate_word(word: str, text: str, language: str, offset_hint: int = 0) -> Usage | None:
    """Find a word, possibly inflected or in an old spelling, in a text that is known to contain it.

    Args:
        word: The lemma, which may have several tokens.
        text: The text to search.
        language: The language code, for lemmatisation.
        offset_hint: Among equally good matches, the one nearest to this character offset is selected.

    Returns:
        The usage, or None if no span is similar enough to ``word``.
    """
    tokens, token_count = list(re.finditer(r"\w+", text)), max(len(re.findall(r"\w+", word)), 1)
    spans = [
        (first.start(), last.end()) for first, last in zip(tokens, tokens[token_count - 1 :], strict=False)
    ]

    def compute_similarity(span: tuple[int, int]) -> float:
        lemmas = list_lemmas(text[slice(*span)], language)
        return max(SequenceMatcher(None, fold_word(word), lemma).ratio() for lemma in lemmas)

    best = max(spans, key=lambda span: (compute_similarity(span), -abs(span[0] - offset_hint)), default=None)
    if best is None or compute_similarity(best) < _MIN_SPELLING_SIMILARITY:
        return None
    return Usage(id="", word=word, context=text, start=best[0], end=best[1])


def build_glossed_usage(word: str, gloss: str) -> Usage:
    """Return a usage of ``word`` whose context is ``"word: gloss"``."""
    return Usage(id="", word=word, context=f"{word}: {gloss}", start=0, end=len(word))


def build_paraphrase_usage(gloss: str) -> Usage:
    """Return a usage whose target and context are both ``gloss``, truncated to fit an encoder."""
    text = sanitise_prompt_text(gloss).strip().encode()[:_MAX_GLOSS_BYTES].decode(errors="ignore") or "?"
    return Usage(id="", word=text, context=text, start=0, end=len(text))


def _build_exemplars(sense: ListedSense, language: str) -> list[Usage]:
    """Return usages that are known to have ``sense``: the glossed headword and the examples."""
    examples = (locate_word(sense.headword, text, language) for text in sense.examples[:_MAX_EXAMPLES])
    return [build_glossed_usage(sense.headword, sense.definition), *filter(None, examples)]
