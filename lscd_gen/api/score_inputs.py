"""Reads running text, a usage list or n-gram files into what the selected scorers require."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

import numpy as np

from lscd_gen.corpus import DEFAULT_SAMPLE_SIZE, Layout, Periods, Source, Words
from lscd_gen.corpus.language import fold_word, lemmatise_word
from lscd_gen.corpus.search import search_corpus
from lscd_gen.corpus.stream import Corpus
from lscd_gen.corpus.targets import Target, parse_targets
from lscd_gen.corpus.tokens import mask_non_word_characters
from lscd_gen.corpus.usage_tables import select_usages
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import COMMA_TOKEN, STOP_ID, TokenStream
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Concordance, IngestionSummary, Period
from lscd_gen.scoring.corpus_counts import MIN_OCCURRENCES, CorpusCounts
from lscd_gen.scoring.ngram_counts import count_ngrams, find_ngram_files
from lscd_gen.scoring.protocol import CORPUS_REQUIREMENTS, ChangeScorer
from lscd_gen.scoring.token_counts import (
    BOUNDARY_ID,
    PUNCTUATION_ID,
    SEGMENT_SIZE,
    TokenisedCorpus,
    count_tokens,
)
from lscd_gen.scoring.usage_inputs import count_usage_contexts

MIN_VOCABULARY_OCCURRENCES = 20
"""Per period, when the whole vocabulary is ranked. Noise in rarer words would fill the top ranks."""
_USAGES_PER_SEARCH = 100_000


@dataclass(frozen=True)
class ScoringInput:
    """The data to score.

    Attributes:
        language: The language code. It can be empty for n-grams.
        periods: The periods.
        words: The words to score.
        concordances: Their usages, in batches that may be produced lazily.
        counts: The corpus counts, if they are needed.
        account: Counts of what was read.
        notes: Limitations of the results.
        is_whole_vocabulary: True if ``words`` were selected by frequency.
        sample: The maximum number of usages per word and period from running text.
    """

    language: str
    periods: list[Period]
    words: list[str]
    concordances: Iterable[Concordance] = ()
    counts: CorpusCounts | None = None
    account: IngestionSummary | None = None
    notes: Sequence[str] = ()
    is_whole_vocabulary: bool = False
    sample: int = DEFAULT_SAMPLE_SIZE

    @property
    def labels(self) -> list[str]:
        """The label of each period."""
        return [period.label for period in self.periods]

    @property
    def min_count(self) -> int:
        """The occurrences that a word needs in a period for a score from co-occurrences."""
        return MIN_VOCABULARY_OCCURRENCES if self.is_whole_vocabulary else MIN_OCCURRENCES

    @property
    def min_usage_count(self) -> int:
        """The sampled usages that a word needs in a period for a score from usages."""
        return min(self.sample, MIN_VOCABULARY_OCCURRENCES) if self.is_whole_vocabulary else 1

    def list_words(self, scorer: ChangeScorer) -> list[str]:
        """Return the words for ``scorer``. Names and function words can be key words, so they are counted."""
        if self.counts and self.is_whole_vocabulary and scorer.requires == "frequencies":
            return _list_frequent_words(self.counts, content_only=False)
        return self.words


def read_scoring_input(
    source: Source,
    words: Words,
    periods: Periods,
    scorers: Sequence[ChangeScorer],
    language: str | None,
    sample: int | None,
    seed: int,
    layout: Layout | None,
    needs_model: bool,
    cache_directory: Path | None = None,
) -> ScoringInput:
    """Read ``source`` for ``scorers``.

    ``needs_model`` requires usages, and ``cache_directory`` holds the index. The rest is as in ``score``.

    Raises:
        InputError: A scorer cannot work on this type of input, or there are fewer than two periods.
    """
    encoding = (layout or Layout()).encoding
    targets = parse_targets(words, encoding)
    if ngram_files := find_ngram_files(source):
        if needs_model or any(scorer.requires not in CORPUS_REQUIREMENTS for scorer in scorers):
            raise InputError(
                f"{ngram_files[0]} has n-gram counts, which contain no usages to annotate or compare.",
                t"Choose from {Argument('method', 'ppmi,svd,sgns,neighbours,graph,frequency')}.",
                *([t"Omit {Argument('vectors')} if it is set."] if needs_model else []),
            )
        data = _read_ngrams(ngram_files, targets, periods, scorers, language or "")
    elif (corpus := Corpus(source, periods, language, layout, cache_directory)).is_usage_list:
        data = _read_usage_list(corpus, targets, scorers, sample, seed)
    else:
        targets = targets or (parse_targets(f"@{corpus.word_list}", encoding) if corpus.word_list else [])
        data = _read_running_text(corpus, targets, scorers, sample or DEFAULT_SAMPLE_SIZE, seed)
    if len(data.periods) < 2:
        raise InputError(
            t"Scoring needs at least two periods, but {Argument('periods')} resolves to {data.labels}.",
            t"Pass two or more, as in {Argument('periods', '1790-1900,1950-2026')}.",
        )
    return data


def _read_ngrams(
    paths: list[Path], targets: list[Target], periods: Periods, scorers: Sequence[ChangeScorer], language: str
) -> ScoringInput:
    notes = _validate_counted_targets(targets)
    needs_cooccurrences = any(scorer.requires == "cooccurrences" for scorer in scorers)
    spellings = {target.name: target.spellings for target in targets}
    counts, resolved_periods = count_ngrams(paths, periods, spellings, needs_cooccurrences)
    words = list(spellings) or _list_frequent_words(counts)
    notes.append("N-gram files are counted by word form, not by lemma, and each year counts as one document.")
    return ScoringInput(
        language, resolved_periods, words, counts=counts, notes=notes, is_whole_vocabulary=not targets
    )


def _read_usage_list(
    corpus: Corpus, targets: list[Target], scorers: Sequence[ChangeScorer], sample: int | None, seed: int
) -> ScoringInput:
    if name := next((scorer.name for scorer in scorers if scorer.requires == "frequencies"), None):
        raise InputError(
            f"The method {name!r} needs running text: a list of usages does not show how frequent a word is.",
            t"Pass the corpus, or remove it from {Argument('method')}.",
        )
    concordance = select_usages(corpus, targets, sample, seed).concordance
    data = ScoringInput(
        corpus.language, concordance.periods, concordance.words, [concordance], account=concordance.account
    )
    if not any(scorer.requires == "cooccurrences" for scorer in scorers):
        return data
    note = "Co-occurrences come from the listed contexts alone, which are far less text than a corpus."
    return replace(data, counts=count_usage_contexts(concordance), notes=[note])


def _read_running_text(
    corpus: Corpus, targets: list[Target], scorers: Sequence[ChangeScorer], sample: int, seed: int
) -> ScoringInput:
    needs_counts = any(scorer.requires in CORPUS_REQUIREMENTS for scorer in scorers)
    if targets and not needs_counts:
        concordance = search_corpus(corpus, targets, sample, seed).concordance
        return ScoringInput(
            corpus.language, concordance.periods, concordance.words, [concordance], None, concordance.account
        )
    notes = _validate_counted_targets(targets)
    tokenised_corpus = _tokenise_corpus(corpus)
    periods = corpus.get_periods()
    id_by_key = {fold_word(word): index for index, word in enumerate(tokenised_corpus.words)}
    target_ids = {target.name: _find_word_ids(target, id_by_key, corpus.language) for target in targets}
    counts = count_tokens(tokenised_corpus, len(periods), target_ids)
    if needs_counts and not tokenised_corpus.has_enough_documents:
        notes.append(
            f"There are too few documents, so segments of {SEGMENT_SIZE:,} tokens are shuffled and tested "
            "instead. Differences between the documents count as change."
        )
    words = list(target_ids) or _list_frequent_words(counts)
    # A word needs usages in two periods.
    second_largest_counts = np.sort(counts.period_counts, 0)[-2:][0]
    searched_targets = targets or [
        Target(word, (word,))
        for word in words
        if second_largest_counts[counts.vocabulary.rows[word]] >= MIN_VOCABULARY_OCCURRENCES
    ]
    batch_size = max(1, _USAGES_PER_SEARCH // (sample * len(periods)))
    concordances = (
        search_corpus(corpus, batch, sample, seed).concordance
        for batch in batched(searched_targets, batch_size, strict=False)
    )
    account = corpus.build_summary("documents")
    return ScoringInput(
        corpus.language, periods, words, concordances, counts, account, notes, not targets, sample
    )


def _tokenise_corpus(corpus: Corpus) -> TokenisedCorpus:
    stream = TokenStream.from_corpus(corpus)
    lexicon = Lexicon.from_stream(stream, corpus.language)
    word_ids = lexicon.word_ids.copy()
    word_ids[STOP_ID], word_ids[stream.forms.index(COMMA_TOKEN)] = BOUNDARY_ID, PUNCTUATION_ID
    return TokenisedCorpus(
        stream.tokens,
        word_ids,
        lexicon.words,
        stream.text_offsets,
        stream.document_ids,
        stream.period_indices,
        lexicon.is_content_word,
    )


def _find_word_ids(target: Target, id_by_key: dict[str, int], language: str) -> list[int]:
    """Return the lexicon entry of each spelling of ``target``, or else that of its lemma."""
    word_ids = (
        id_by_key.get(fold_word(spelling), id_by_key.get(fold_word(lemmatise_word(spelling, language))))
        for spelling in target.spellings
    )
    return [word_id for word_id in word_ids if word_id is not None]


def _list_frequent_words(counts: CorpusCounts, *, content_only: bool = True) -> list[str]:
    is_selected = counts.period_counts.sum(0) >= MIN_VOCABULARY_OCCURRENCES
    if content_only:
        is_selected &= counts.vocabulary.is_content_word
    return [counts.vocabulary.words[row] for row in np.flatnonzero(is_selected)]


def _validate_counted_targets(targets: Sequence[Target]) -> list[str]:
    """Raise InputError if a target is not one token. Return a note on ignored restrictions."""
    for target in targets:
        if any(len(mask_non_word_characters(spelling).split()) != 1 for spelling in target.spellings):
            raise InputError(
                f"Methods that count running text need single words, but {target.name!r} is not one token.",
                t"Pass a method that compares usages, such as {Argument('method', 'apd')}.",
            )
    is_restricted = any(target.pos or target.excluded_forms for target in targets)
    note = "Methods that count running text ignore a word's part of speech and its excluded forms."
    return [note] if is_restricted else []
