"""Gold annotations by word: pair judgments, senses and change scores."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lscd_gen.benchmarks.metrics import count_senses
from lscd_gen.benchmarks.pair_scores import JudgedPairs
from lscd_gen.benchmarks.pair_table import read_pair_table
from lscd_gen.benchmarks.parsing import parse_number
from lscd_gen.benchmarks.wic import find_wic_files, read_wic
from lscd_gen.change.measures import binary_change, jsd
from lscd_gen.corpus.judgments import PairTable, Rating, read_ratings
from lscd_gen.corpus.readers.dwug import read_dwug_table
from lscd_gen.corpus.usage_index import build_usage_index, read_usage_rows
from lscd_gen.errors import InputError
from lscd_gen.schemas.arrays import Labels
from lscd_gen.schemas.text import Layout, Usage
from lscd_gen.senses.clustering import NOISE_LABEL
from lscd_gen.senses.usage_graph import UsageGraph, build_usage_graphs

logger = logging.getLogger(__name__)

type GoldSource = PairTable
"""A path, a data frame or a list of records."""


@dataclass(frozen=True)
class GoldWord:
    """The gold annotations of one word.

    Attributes:
        word: The word as the data set spells it.
        usages: Its usages.
        before: A mask of the usages in the first period.
        after: A mask of the usages in the last period.
        graded: The graded change score, if known.
        binary: The binary change label, if known.
        senses: Each usage's cluster; -1 for noise and where the sense is unknown.
        pairs: A row for each judged pair, with two indices into ``usages``.
        judgments: Each pair's mean judgment.
    """

    word: str
    usages: list[Usage]
    before: NDArray[np.bool_]
    after: NDArray[np.bool_]
    graded: float | None
    binary: int | None
    senses: Labels
    pairs: NDArray[np.intp]
    judgments: NDArray[np.float64]


@dataclass(frozen=True)
class Gold:
    """The gold annotations of a data set.

    Attributes:
        language: The language code.
        words: The annotations of each word.
        k: The lower threshold of the k/n rule for binary change, if the data set fixes it.
        n: The upper threshold of that rule, if the data set fixes it.
    """

    language: str
    words: list[GoldWord]
    k: int | None = None
    n: int | None = None


def load_gold(source: GoldSource, language: str | None = None, layout: Layout | None = None) -> Gold:
    """Load human judgments of usage pairs.

    WiC data and pair tables have no periods, so their words have no change scores. Their same/different
    labels become the judgments 4 and 1, and their pairs with an invalid usage are skipped.

    Args:
        source: A DWUG or DURel directory; WiC or MCL-WiC data with its gold file beside it; or a table of
            context pairs (a file, a data frame or records) with a ``judgment`` or ``label`` column.
        language: The language code of the usages, or None to detect it.
        layout: Columns, encoding and date format of the input.

    Returns:
        The usages, judgments and senses of each word.

    Raises:
        InputError: If ``source`` does not exist or is invalid.
    """
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.exists():
            raise InputError(f"There is no file or directory {path}.")
        if find_wic_files(path):
            return _group_pairs_by_word(read_wic(path, language, layout))
        if path.is_dir():
            return read_dwug(path, language, layout)
    return _group_pairs_by_word(read_pair_table(source, language, layout))


def read_dwug(directory: Path, language: str | None = None, layout: Layout | None = None) -> Gold:
    """Read a DWUG or DURel data set.

    Args:
        directory: The data set. Clusters and change scores that it lacks are computed from its judgments.
        language: The language code of the usages, or None to detect it.
        layout: Columns, encoding and date format of the input.

    Returns:
        The annotations of each word, with change measured between the first and last period.
    """
    layout = layout or Layout()
    usage_index = build_usage_index(read_usage_rows(directory, layout), language)
    concordance = usage_index.assign_periods(group=layout.group)
    graphs = build_usage_graphs(
        usage_index.usages, read_ratings(directory, usage_index, layout), concordance.usages
    )
    periods = concordance.periods[0].label, concordance.periods[-1].label
    published_changes = {
        row["lemma"]: (
            parse_number(row["change_graded"], location),
            parse_number(row["change_binary"], location),
        )
        for file in directory.glob("stats/opt/stats_groupings.[ct]sv")
        for location, row in read_dwug_table(
            file, ("lemma", "grouping", "change_graded", "change_binary"), layout.encoding
        )
        if row["grouping"] == "_".join(periods)
    }
    cluster_files = {file.stem: file for file in directory.glob("clusters/opt/*.[ct]sv")}
    words = []
    for word, graph in graphs.items():
        senses = (
            _read_clusters(cluster_files[word], graph, layout)
            if word in cluster_files
            else graph.find_senses()
        )
        before, after = (np.array([usage.period == period for usage in graph.usages]) for period in periods)
        after &= ~before
        graded, binary = published_changes.get(word) or _compute_change(senses[before], senses[after])
        binary = None if binary is None else int(binary)
        words.append(
            GoldWord(word, graph.usages, before, after, graded, binary, senses, graph.pairs, graph.means)
        )
    return Gold(usage_index.language, words)


def _group_pairs_by_word(judged_pairs: JudgedPairs) -> Gold:
    pairs = judged_pairs.pairs
    if pairs.reasons:
        first_reason = next(iter(pairs.reasons.values()))
        logger.warning("Skipped %d pairs with an invalid usage. %s.", len(pairs.reasons), first_reason)
    judgments = np.delete(judged_pairs.judgments, list(pairs.reasons))
    ratings = [
        Rating(first, second, "", judgment)
        for (first, second), judgment in zip(pairs.indices.tolist(), judgments.tolist(), strict=True)
        if not np.isnan(judgment)
    ]
    words = []
    for word, graph in build_usage_graphs(pairs.usages, ratings, pairs.usages).items():
        empty_mask, senses = np.zeros(len(graph.usages), bool), _find_connected_senses(graph)
        words.append(
            GoldWord(word, graph.usages, empty_mask, empty_mask, None, None, senses, graph.pairs, graph.means)
        )
    return Gold(pairs.language, words)


def _find_connected_senses(graph: UsageGraph) -> Labels:
    """Return the senses in the largest connected component of ``graph``, and -1 for other usages.

    No judgment compares two components, so clustering them all would label equal senses as different.
    """
    usage_count = len(graph.usages)
    if not len(graph.pairs):
        return np.full(usage_count, NOISE_LABEL)
    adjacency = coo_array((graph.means, tuple(graph.pairs.T)), shape=(usage_count, usage_count))
    _, components = connected_components(adjacency, directed=False)
    return np.where(components == np.bincount(components).argmax(), graph.find_senses(), NOISE_LABEL)


def _compute_change(senses_before: Labels, senses_after: Labels) -> tuple[float | None, float | None]:
    """Return the graded and the binary change between two periods' sense labels."""
    counts = count_senses(senses_before, senses_after)
    noise_counts = int((senses_before == NOISE_LABEL).sum()), int((senses_after == NOISE_LABEL).sum())
    graded = jsd(*counts)
    return graded, None if graded is None else binary_change(*counts, noise=noise_counts)


def _read_clusters(path: Path, graph: UsageGraph, layout: Layout) -> Labels:
    indices = {usage.id: index for index, usage in enumerate(graph.usages)}
    senses = np.full(len(indices), NOISE_LABEL)
    for location, row in read_dwug_table(path, ("identifier", "cluster"), layout.encoding):
        if row["identifier"] not in indices:
            logger.warning("Skipped %s: there is no usage %r in any period.", location, row["identifier"])
            continue
        cluster = parse_number(row["cluster"], location)
        senses[indices[row["identifier"]]] = NOISE_LABEL if cluster is None else cluster
    return senses
