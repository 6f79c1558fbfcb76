"""Graded change by any of the field's methods, for given words or the whole vocabulary."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path

from threadpoolctl import threadpool_limits

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.api.annotator import Annotator, ModelArgument, resolve_annotator
from lscd_gen.api.score_inputs import ScoringInput, read_scoring_input
from lscd_gen.config import PathLike
from lscd_gen.corpus import Layout, Periods, Source, Words
from lscd_gen.errors import Argument, InputError
from lscd_gen.export.change_scores import open_vector_writer, write_scores
from lscd_gen.progress import track_progress
from lscd_gen.schemas.text import IngestionSummary, Period
from lscd_gen.scoring.protocol import (
    CORPUS_REQUIREMENTS,
    MODEL_REQUIREMENTS,
    ChangeScorer,
    WordComparison,
)
from lscd_gen.scoring.registry import Methods, resolve_scorers
from lscd_gen.scoring.runner import ScoreRow, list_period_pairs, score_corpus, score_usages, shuffle_corpus
from lscd_gen.scoring.usage_inputs import iter_annotated_words
from lscd_gen.storage.atomic_write import check_writable


@dataclass(frozen=True)
class Scores:
    """The result of ``score``.

    Attributes:
        rows: Ordered by method, then by period pair, then by descending score.
        periods: The periods.
        account: Counts of what was read. None for n-gram files.
        notes: Limitations of the results.
    """

    rows: list[ScoreRow]
    periods: list[Period]
    account: IngestionSummary | None
    notes: list[str]

    def save(self, folder: PathLike) -> Path:
        """Write ``scores.csv`` in the directory ``folder``, and return its path."""
        return write_scores(self.rows, Path(folder))


def score(
    source: Source,
    words: Words = None,
    periods: Periods = None,
    *,
    method: Methods,
    language: str | None = None,
    sample: int | None = None,
    seed: int = 0,
    model: ModelArgument = None,
    layout: Layout | None = None,
    vectors: PathLike | None = None,
) -> Scores:
    """Score how much words changed between consecutive periods, and between the first and the last.

    Args:
        source: Anything that ``analyse`` accepts, or Google Books n-gram files.
        words: A list, ``"a,b"`` or ``"@FILE"``. Defaults to the input's own words, or else to every frequent
            word; names and function words are then scored only by ``frequency``.
        periods: The periods to compare, as in ``analyse``.
        method: ``"a,b"``, a ``ChangeScorer``, or a list of names and scorers. ``jsd``, ``apd``, ``prt``,
            ``ap-jsd``, ``widid``, ``ensemble``, ``substitutes`` and ``definitions`` run the model.
            ``topics``, ``grammar``, ``ppmi``, ``svd``, ``sgns``, ``neighbours``, ``graph`` and ``frequency``
            do not.
        language: The language code. Defaults to the annotator's, or else is detected.
        sample: Usages per word and period, as in ``analyse``. Running text is always counted in full.
        seed: The seed of the samples, the shuffle and the methods.
        model: The model, as in ``analyse``.
        layout: The input's columns, encoding and date format.
        vectors: A Parquet file to which each usage is written with its sense vector.

    Returns:
        Each word's scores, with the scores on shuffled periods and the evidence.

    Raises:
        InputError: An argument is invalid, or a method cannot work on the input or with the model.
        ModelError: The model is unavailable or unsuitable.
        StorageError: ``vectors`` cannot be written.
    """
    scorers = resolve_scorers(method)
    for name, value, minimum in (("sample", sample, 1), ("seed", seed, 0)):
        if value is not None and value < minimum:
            raise InputError(t"{Argument(name)} must be at least {minimum}, not {value}.")
    vectors_path = None if vectors is None else _validate_vectors_path(vectors, source)
    needs_model = bool(vectors_path) or any(scorer.requires in MODEL_REQUIREMENTS for scorer in scorers)
    annotator = resolve_annotator(model) if needs_model or isinstance(model, Annotator) else None
    language = language or (annotator.language if annotator else None)
    cache_directory = annotator.cache_directory if annotator else None
    data = read_scoring_input(
        source, words, periods, scorers, language, sample, seed, layout, needs_model, cache_directory
    )
    calibrated_model = _load_model(annotator, data.language, scorers) if annotator and needs_model else None

    all_rows = chain(
        _score_usages(data, scorers, calibrated_model, seed, vectors_path), _score_counts(data, scorers, seed)
    )
    rows = [row for row in all_rows if row.score is not None or not data.is_whole_vocabulary]
    names, labels = [scorer.name for scorer in scorers], data.labels
    groups = product(names, ((labels[first], labels[last]) for first, last in list_period_pairs(len(labels))))
    group_indices = {group: index for index, group in enumerate(groups)}
    rows.sort(
        key=lambda row: (
            group_indices[row.method, (row.before, row.after)],
            row.score is None,
            -(row.score or 0),
        )
    )
    notes = [*data.notes, *(calibrated_model.notes if calibrated_model else ())]
    if unscored_names := [name for name in names if all(row.method != name for row in rows)]:
        notes.append(f"No word is frequent enough in two periods for: {', '.join(unscored_names)}.")
    return Scores(rows, data.periods, data.account, notes)


def _score_usages(
    data: ScoringInput,
    scorers: Sequence[ChangeScorer],
    model: CalibratedModel | None,
    seed: int,
    vectors_path: Path | None,
) -> Iterator[ScoreRow]:
    scorers = [scorer for scorer in scorers if scorer.requires not in CORPUS_REQUIREMENTS]
    requirements = {scorer.requires for scorer in scorers}
    words = (
        word
        for concordance in (data.concordances if scorers or vectors_path else ())
        for word in iter_annotated_words(concordance, model, requirements, seed)
    )
    with open_vector_writer(vectors_path) if vectors_path else nullcontext() as append_vectors:
        for word in track_progress(words, "Scoring", unit="word"):
            if append_vectors:
                append_vectors(word)
            # The matrices are small, so multithreaded BLAS is several times slower.
            with threadpool_limits(1, "blas"):
                rows = list(score_usages(scorers, word, data.labels, data.min_usage_count))
            yield from rows


def _score_counts(data: ScoringInput, scorers: Sequence[ChangeScorer], seed: int) -> Iterator[ScoreRow]:
    if data.counts is None:
        return
    shuffled_counts = shuffle_corpus(data.counts, seed)
    for scorer in scorers:
        if scorer.requires in CORPUS_REQUIREMENTS:
            words = [WordComparison(word, data.language, seed) for word in data.list_words(scorer)]
            yield from score_corpus(scorer, words, data.counts, shuffled_counts, data.labels, data.min_count)


def _load_model(annotator: Annotator, language: str, scorers: Sequence[ChangeScorer]) -> CalibratedModel:
    """Check the model's capabilities before calibration, which may run it."""
    extractor = annotator.create_feature_extractor(language)
    unavailable = set() if extractor.supports_generation else {"definitions", "substitutes"}
    if "top_tokens" in extractor.engine.capabilities:
        unavailable.discard("substitutes")
    for scorer in scorers:
        if scorer.requires in unavailable:
            raise InputError(
                f"The method {scorer.name!r} needs {scorer.requires}, "
                f"which {extractor.identity.model} cannot generate.",
                t"Pass a generative language model as {Argument('model')}.",
                t"To compare this model's vectors, pass {Argument('method', 'apd')}.",
            )
    return annotator.get_calibrated_model(language)


def _validate_vectors_path(vectors: PathLike, source: Source) -> Path:
    path = Path(vectors).expanduser()
    if path.suffix.lower() != ".parquet":
        raise InputError(
            t"{Argument('vectors')} must be a file name that ends in .parquet, not {str(path)!r}."
        )
    parts = source if isinstance(source, list | tuple) else [source]
    inputs = [Path(part) for part in parts if isinstance(part, str | os.PathLike)]
    check_writable(path.parent, [path.name], inputs)
    return path
