"""Onomasiological search: the words that expressed a meaning in each period."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.api.annotator import ModelArgument, resolve_annotator
from lscd_gen.corpus import Layout, Periods, Source, Words, lemmatise_word
from lscd_gen.corpus.search import search_corpus
from lscd_gen.corpus.stream import Corpus
from lscd_gen.corpus.targets import Target, parse_targets
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.meaning_search import MeaningMatcher
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.expression import Expression, Expressions
from lscd_gen.schemas.sense import AnnotatedUsage, Sense
from lscd_gen.schemas.text import Concordance

NEAREST_WORD_COUNT = 10
"""The number of candidates selected by the similarity of their embedding to the definition's."""
MAX_SUBSTITUTE_CANDIDATES = 5
"""The number of candidates added in a second pass, from the substitutes of the matching usages."""
MAX_VOCABULARY_SIZE = 20_000
MAX_MEANING_CHARACTERS = 400


def words_for(
    meaning: str | Sense,
    source: Source,
    periods: Periods = None,
    *,
    words: Words = None,
    language: str | None = None,
    sample: int = 15,
    seed: int = 0,
    model: ModelArgument | None = None,
    layout: Layout | None = None,
) -> Expressions:
    """Find the words that expressed a meaning in each period.

    Args:
        meaning: A definition, or a sense from an analysis.
        source: Running text, in any form that ``analyse`` accepts.
        periods: The periods, as in ``analyse``.
        words: The candidates. Defaults to the model's words for the meaning, and the corpus words whose
            embeddings are nearest to it.
        language: The language code. Defaults to the annotator's, or else is detected.
        sample: The maximum number of usages per candidate and period that the model classifies.
        seed: The seed of the samples.
        model: A generative model, as in ``analyse``.
        layout: Options for reading the input files.

    Returns:
        For each period, the words that have the meaning, with their matching usages and estimated frequency.

    Raises:
        InputError: ``meaning`` is empty or too long, ``sample`` is below 1, or ``source`` is a usage list or
            is too small to supply candidates.
        ModelError: ``model`` is an encoder.
    """
    definition = meaning if isinstance(meaning, str) else meaning.definition or ", ".join(meaning.substitutes)
    if not 0 < (length := len(definition.strip())) <= MAX_MEANING_CHARACTERS:
        raise InputError(
            t"{Argument('meaning')} must have 1 to {MAX_MEANING_CHARACTERS} characters, not {length}."
        )
    if sample < 1:
        raise InputError(t"{Argument('sample')} must be at least 1, not {sample}.")
    annotator, targets = resolve_annotator(model), parse_targets(words, (layout or Layout()).encoding)
    corpus = Corpus(source, periods, language or annotator.language, layout, annotator.cache_directory)
    if corpus.is_usage_list:
        raise InputError("A meaning search requires running text, but the input is a list of usages.")
    vocabulary = [] if targets else _build_vocabulary(corpus)
    calibrated_model = annotator.get_calibrated_model(corpus.language)
    matcher = MeaningMatcher.from_definition(definition.strip(), calibrated_model)

    if not targets:
        terms = _rank_known_lemmas(matcher.terms, vocabulary, corpus.language)
        targets = _build_targets([*terms, *_find_nearest_words(definition, vocabulary, calibrated_model)])
    concordance = search_corpus(corpus, targets, sample, seed).concordance
    candidates, expressions = concordance.words, list(_iter_expressions(concordance, matcher))

    substitutes = (
        word for expression in expressions for usage in expression.usages for word in usage.substitutes
    )
    unsearched_words = set(vocabulary) - set(candidates)
    if extra_words := _rank_known_lemmas(substitutes, unsearched_words, corpus.language)[
        :MAX_SUBSTITUTE_CANDIDATES
    ]:
        candidates = candidates + extra_words
        expressions += _iter_expressions(
            search_corpus(corpus, _build_targets(extra_words), sample, seed).concordance, matcher
        )
    labels = [period.label for period in concordance.periods]
    expressions.sort(key=lambda expression: (labels.index(expression.period), -expression.per_million))
    return Expressions(
        meaning=definition,
        periods=concordance.periods,
        candidates=candidates,
        expressions=expressions,
        account=concordance.account,
        notes=list(calibrated_model.notes),
    )


def _build_vocabulary(corpus: Corpus) -> list[str]:
    """Return the content words of ``corpus``, in descending order of frequency."""
    lexicon = Lexicon.from_stream(TokenStream.from_corpus(corpus), corpus.language)
    if not lexicon.is_content_word.any():
        raise InputError(
            "The corpus is too small to supply candidate words.",
            t"List the candidates in {Argument('words')}.",
        )
    word_ids = np.argsort(-lexicon.counts.sum(0), kind="stable")
    return [
        lexicon.words[word_id]
        for word_id in word_ids[lexicon.is_content_word[word_ids]][:MAX_VOCABULARY_SIZE]
    ]


def _find_nearest_words(definition: str, vocabulary: list[str], model: CalibratedModel) -> list[str]:
    vectors = model.embed_texts([definition, *vocabulary])
    return [vocabulary[index] for index in np.argsort(-vectors[1:] @ vectors[0])[:NEAREST_WORD_COUNT]]


def _rank_known_lemmas(words: Iterable[str], vocabulary: Iterable[str], language: str) -> list[str]:
    """Return the lemmas of ``words`` that are in ``vocabulary``, by descending count in ``words``."""
    known_lemmas, lemma_counts = set(vocabulary), Counter(lemmatise_word(word, language) for word in words)
    return [lemma for lemma, _ in lemma_counts.most_common() if lemma in known_lemmas]


def _build_targets(words: list[str]) -> list[Target]:
    return [Target(word, (word,)) for word in dict.fromkeys(words)]


def _iter_expressions(concordance: Concordance, matcher: MeaningMatcher) -> Iterator[Expression]:
    sample_sizes = Counter((usage.word, usage.period) for usage in concordance.usages)
    matching_usages: dict[tuple[str, str], list[AnnotatedUsage]] = defaultdict(list)
    for usage in matcher.select_usages(concordance.usages):
        matching_usages[usage.word, usage.period].append(usage)
    for (word, period), usages in matching_usages.items():
        sample_size = sample_sizes[word, period]
        share = len(usages) / sample_size
        per_million = round(
            1e6 * concordance.occurrences[word][period] / concordance.tokens[period] * share, 2
        )
        yield Expression(
            word=word, period=period, sampled=sample_size, per_million=per_million, usages=usages
        )
