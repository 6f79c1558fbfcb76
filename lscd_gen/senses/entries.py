"""Building each word's entry from its usages and their readings."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.errors import InputError
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.reading import Reading
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Concordance, Usage
from lscd_gen.senses.clusterer import Clusterer
from lscd_gen.senses.clustering import NOISE_LABEL
from lscd_gen.senses.description import describe_senses
from lscd_gen.senses.induction import induce_senses
from lscd_gen.senses.numbering import renumber_senses
from lscd_gen.senses.projection import compute_map_positions


def build_entries(
    concordance: Concordance,
    readings: Sequence[Reading],
    model: CalibratedModel,
    seed: int,
    clusterer: Clusterer | None = None,
) -> list[Entry]:
    """Cluster, describe and number each word's senses. An entry depends only on its own usages.

    Args:
        concordance: The words and their sampled usages.
        readings: A reading for each of ``concordance.usages``.
        model: The model that produced ``readings``.
        seed: The random seed of the clustering.
        clusterer: The user's estimator, or None for correlation clustering.

    Returns:
        An entry for each of ``concordance.words``, including words without usages.

    Raises:
        InputError: If ``clusterer`` fails on a word.
    """
    pairs_by_word: dict[str, list[tuple[Usage, Reading]]] = defaultdict(list)
    for usage, reading in zip(concordance.usages, readings, strict=True):
        pairs_by_word[usage.word].append((usage, reading))
    definitions = sorted({reading.definition for reading in readings} - {""})
    embeddings = dict(zip(definitions, model.embed_texts(definitions), strict=True))

    entries = []
    for word in track_progress(concordance.words, "Finding senses", len(concordance.words), "word"):
        try:
            usages = _assign_senses(pairs_by_word[word], model, seed, clusterer)
        except InputError as error:
            raise InputError(t"Cannot cluster the usages of {word!r}: {error}") from error
        senses = describe_senses(usages, embeddings, model.language)
        entry = Entry(
            word=word,
            usages=usages,
            senses=senses,
            occurrences=concordance.occurrences.get(word, {}),
            names=[usage for usage in concordance.names if usage.word == word],
            name_counts=concordance.name_counts.get(word, {}),
        )
        entries.append(renumber_senses(entry, concordance.periods))
    return entries


def group_vectors(usages: Sequence[Usage], readings: Sequence[Reading]) -> dict[str, Vectors]:
    """Return word → the vectors of its ``readings``, which are parallel to ``usages``, in the same order."""
    rows = defaultdict(list)
    for usage, reading in zip(usages, readings, strict=True):
        rows[usage.word].append(reading.vector)
    return {word: np.stack(vectors) for word, vectors in rows.items()}


def _assign_senses(
    pairs: Sequence[tuple[Usage, Reading]], model: CalibratedModel, seed: int, clusterer: Clusterer | None
) -> list[AnnotatedUsage]:
    if not pairs:
        return []
    vectors = np.stack([reading.vector for _, reading in pairs])
    refine = model.refine_relatedness
    refine_rows = (lambda matrix, rows: refine(matrix, [pairs[row][0] for row in rows])) if refine else None
    clusters = induce_senses(vectors, model.profile, seed, refine_rows, clusterer)
    positions = compute_map_positions(vectors)
    return [
        AnnotatedUsage(
            **usage.model_dump(include=set(Usage.model_fields)),
            sense=None if label == NOISE_LABEL else int(label) + 1,
            definition=reading.definition,
            substitutes=list(reading.substitutes),
            typicality=None if math.isnan(typicality) else round(typicality, 3),
            doubtful=bool(doubtful),
            position=tuple(position),
        )
        for (usage, reading), label, typicality, doubtful, position in zip(
            pairs, clusters.labels, clusters.typicality, clusters.doubtful, positions, strict=True
        )
    ]
