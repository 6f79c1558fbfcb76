"""Corpus ingestion: reading files, assigning periods, and searching and sampling usages."""

from lscd_gen.config import PathLike
from lscd_gen.corpus.language import lemmatise_word
from lscd_gen.corpus.periods import Periods
from lscd_gen.corpus.readers import Source
from lscd_gen.corpus.search import search_corpus
from lscd_gen.corpus.search_result import SearchResult
from lscd_gen.corpus.stream import Corpus
from lscd_gen.corpus.targets import Words, parse_targets
from lscd_gen.corpus.usage_tables import select_usages
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.text import Concordance, Layout

__all__ = [
    "DEFAULT_SAMPLE_SIZE",
    "Layout",
    "Periods",
    "SearchResult",
    "Source",
    "Words",
    "collect_usages",
    "lemmatise_word",
    "search_usages",
]

DEFAULT_SAMPLE_SIZE = 50


def collect_usages(
    source: Source,
    words: Words = None,
    periods: Periods = None,
    *,
    language: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    layout: Layout | None = None,
    cache: PathLike | None = None,
) -> Concordance:
    """Return the concordance of ``search_usages``, which takes the same parameters."""
    return search_usages(
        source, words, periods, language=language, sample=sample, seed=seed, layout=layout, cache=cache
    ).concordance


def search_usages(
    source: Source,
    words: Words = None,
    periods: Periods = None,
    *,
    language: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    layout: Layout | None = None,
    cache: PathLike | None = None,
) -> SearchResult:
    """Find the usages of ``words`` in ``source`` and sample them in each period.

    The parameters are those of ``lscd_gen.usages``.

    Returns:
        The concordance, and a loader for the usages outside its sample.

    Raises:
        InputError: An argument or the input is invalid.
    """
    if sample is not None and sample < 1:
        raise InputError(t"{Argument('sample')} must be at least 1, not {sample}.")
    encoding = (layout or Layout()).encoding
    targets = parse_targets(words, encoding)
    corpus = Corpus(source, periods, language, layout, cache)
    if corpus.is_usage_list:
        return select_usages(corpus, targets, sample, seed)
    if not targets and corpus.word_list:
        targets = parse_targets(f"@{corpus.word_list}", encoding)
    if not targets:
        raise InputError(
            "No target words were specified.",
            t"Pass {Argument('words')}, or use `discover` to find the words that changed.",
        )
    return search_corpus(corpus, targets, sample or DEFAULT_SAMPLE_SIZE, seed)
