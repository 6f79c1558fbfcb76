"""``compare``: the similarity of two words over time, in one analysis or across two."""

import logging
from dataclasses import dataclass
from pathlib import Path

from lscd_gen.annotation.features import embed_texts
from lscd_gen.api.analysis import Analysis
from lscd_gen.change import compute_similarity_trend
from lscd_gen.config import MULTILINGUAL_EMBEDDER, PathLike, get_cache_directory
from lscd_gen.engines.factory import open_embedder
from lscd_gen.errors import InputError
from lscd_gen.export.history_tables import build_trend_rows
from lscd_gen.export.tables import Table, format_csv
from lscd_gen.report.comparison_page import render_comparison_page
from lscd_gen.report.wording import format_trend_sentence
from lscd_gen.schemas.change import EntryAttributes, SimilarityTrend
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.text import Period
from lscd_gen.senses.attributes import embed_senses
from lscd_gen.storage.atomic_write import write_files

logger = logging.getLogger(__name__)

_MAX_WORDS_IN_ERROR = 30


@dataclass(frozen=True)
class WordPair:
    """The result of ``compare``. ``str()`` states it in one sentence.

    Attributes:
        trend: The similarity of the words in each period, and the test of its trend.
        periods: The compared periods.
    """

    trend: SimilarityTrend
    periods: list[Period]

    def __str__(self) -> str:
        return format_trend_sentence(self.trend)

    def save(self, folder: PathLike) -> Path:
        """Write ``comparison.html`` and ``comparison.csv`` to ``folder``; return the HTML path."""
        rows = build_trend_rows(self.trend)
        files = {
            "comparison.html": render_comparison_page(self.trend, self.periods),
            "comparison.csv": format_csv(Table(list(rows[0]), rows)),
        }
        return write_files(Path(folder), files)


def compare(
    analysis: Analysis | PathLike,
    first: str,
    second: str,
    other: Analysis | PathLike | None = None,
    *,
    cache: PathLike | None = None,
) -> WordPair:
    """Measure the similarity of two words in each period, and test whether they diverged or converged.

    Args:
        analysis: An analysis, or the directory of a saved one.
        first: A word of ``analysis``.
        second: A word of ``other``, or of ``analysis`` if ``other`` is None.
        other: An analysis of another corpus, in any language. Only the shared periods are compared.
        cache: The cache directory. It is used only if the two analyses have different embedders.

    Returns:
        The similarity per period and its trend.

    Raises:
        InputError: A word is missing, an analysis was made without a model, or the shared periods
            are fewer than two, or more than two and undated.
    """
    first_analysis = _resolve_analysis(analysis)
    second_analysis = first_analysis if other is None else _resolve_analysis(other)
    periods = _find_shared_periods(first_analysis, second_analysis)
    entries = [_get_comparable_entry(first_analysis, first), _get_comparable_entry(second_analysis, second)]
    if entries[0].traits.embedder != entries[1].traits.embedder:
        logger.info("The analyses have different embedders; embedding senses with %s", MULTILINGUAL_EMBEDDER)
        embedder = open_embedder(MULTILINGUAL_EMBEDDER, get_cache_directory(cache))
        attributes_by_entry = embed_senses(entries, lambda texts: embed_texts(embedder, texts))
        entries = [
            entry.model_copy(update={"traits": EntryAttributes(meanings=sense_attributes)})
            for entry, sense_attributes in zip(entries, attributes_by_entry, strict=True)
        ]
    labels = [period.label for period in periods]
    trend = compute_similarity_trend(entries[0], entries[1], labels, first_analysis.findings.signature.seed)
    return WordPair(trend, periods)


def _resolve_analysis(analysis: Analysis | PathLike) -> Analysis:
    return analysis if isinstance(analysis, Analysis) else Analysis.load(Path(analysis))


def _find_shared_periods(first: Analysis, second: Analysis) -> list[Period]:
    periods = [period for period in first.findings.periods if period in second.findings.periods]
    # The advice is about the earlier runs, not this call, so it must not depend on this command's options.
    if len(periods) < 2:
        raise InputError(
            f"A comparison needs at least two periods that the analyses share; they share {len(periods)}.",
            "Analyse both words with the same periods.",
        )
    if len(periods) > 2 and any(period.start is None for period in periods):
        labels = ", ".join(period.label for period in periods if period.start is None)
        raise InputError(
            f"Words are compared over time, but these groups have no dates: {labels}.",
            "Analyse the corpus by periods instead of groups.",
        )
    return periods


def _get_comparable_entry(analysis: Analysis, word: str) -> Entry:
    if word not in analysis:
        available_words = ", ".join(list(analysis)[:_MAX_WORDS_IN_ERROR])
        raise InputError(f"The analysis has no word {word!r}. It has: {available_words}.")
    if not analysis.findings.signature.model:
        raise InputError(
            f"Cannot compare {word!r}: its analysis was made without a model, so its senses have no vectors.",
            "Compare words from the results of `analyse`.",
        )
    return analysis[word]
