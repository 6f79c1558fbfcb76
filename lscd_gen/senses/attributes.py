"""The sense attributes that change detection needs: vector, valence, relations and density."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.valence import TextEmbedder, ValenceScale
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.change import EntryAttributes, Relation, SenseAttributes
from lscd_gen.schemas.findings import Entry
from lscd_gen.schemas.sense import MIN_SENSE_SIZE
from lscd_gen.senses.relatedness import compress_vectors, compute_densities
from lscd_gen.senses.relations import RelationModel, compute_relation_features

_VECTOR_SCALE = 300
"""Sense vectors are scaled to this length and rounded to integers."""


def add_sense_attributes(
    entries: Sequence[Entry], vectors: Mapping[str, Vectors], model: CalibratedModel
) -> list[Entry]:
    """Compute each entry's attributes. Only the sentence embedder runs, not the language model.

    Args:
        entries: The entries, with described senses.
        vectors: Word → the sense vector of each of its sampled usages, for the words that have any.
        model: The model that produced ``vectors``.

    Returns:
        The entries with ``traits`` set.
    """
    embedder_name = model.embedder_name
    relations = _predict_relations(entries, model)
    updated_entries = []
    for entry, senses in zip(entries, embed_senses(entries, model.embed_texts), strict=True):
        meanings = [
            attributes.model_copy(update={"relations": relations[entry.word, attributes.sense]})
            for attributes in senses
        ]
        traits = EntryAttributes(embedder=embedder_name, meanings=meanings)
        if entry.usages:
            traits = traits.model_copy(update=_describe_relatedness(entry, vectors[entry.word], model))
        updated_entries.append(entry.model_copy(update={"traits": traits}))
    return updated_entries


def embed_senses(entries: Sequence[Entry], embed: TextEmbedder) -> list[list[SenseAttributes]]:
    """Compute each sense's vector and valence from its usages' definitions and substitutes.

    Args:
        entries: The entries whose senses are embedded.
        embed: The sentence embedder. It is not called if no usage has a definition or substitutes.

    Returns:
        For each entry, the attributes of the senses with such text and at least ``MIN_SENSE_SIZE`` usages.
    """
    text_groups = {
        (entry_index, sense_id): [
            [usage.definition for usage in members if usage.definition],
            [word for usage in members for word in usage.substitutes],
        ]
        for entry_index, entry in enumerate(entries)
        for sense_id, members in entry.members().items()
        if len(members) >= MIN_SENSE_SIZE
    }
    attributes: list[list[SenseAttributes]] = [[] for _ in entries]
    texts = sorted({text for groups in text_groups.values() for group in groups for text in group})
    if not texts:
        return attributes
    embeddings, scale = dict(zip(texts, embed(texts), strict=True)), ValenceScale(embed)
    for (entry_index, sense_id), groups in text_groups.items():
        if vector_groups := [np.array([embeddings[text] for text in group]) for group in groups if group]:
            vector = np.sum([vectors.mean(0) for vectors in vector_groups], axis=0)
            quantised = np.round(_VECTOR_SCALE * vector / np.linalg.norm(vector)).tolist()
            attributes[entry_index].append(
                SenseAttributes(
                    sense=sense_id, vector=quantised, valence=round(scale.compute_valence(vector_groups), 2)
                )
            )
    return attributes


def _predict_relations(
    entries: Sequence[Entry], model: CalibratedModel
) -> dict[tuple[str, int], dict[int, Relation]]:
    """Return (word, sense id) → other sense id → relation. Change detection decides which sense is older."""
    relations: dict[tuple[str, int], dict[int, Relation]] = defaultdict(dict)
    relation_model = RelationModel.load_bundled()
    pairs = []
    for entry in entries:
        members = entry.members()
        defined_senses = [
            sense for sense in entry.senses if sense.definition and len(members[sense.id]) >= MIN_SENSE_SIZE
        ]
        pairs += [(entry.word, new, old) for new, old in permutations(defined_senses, 2)]
    if pairs and relation_model.embedder == model.embedder_name:
        features = compute_relation_features(
            [(new.definition, old.definition) for _, new, old in pairs], model.embed_texts
        )
        for (word, new, old), relation in zip(pairs, relation_model.predict_relations(features), strict=True):
            if relation != "unclear":
                relations[word, new.id][old.id] = relation
    return relations


def _describe_relatedness(entry: Entry, vectors: Vectors, model: CalibratedModel) -> dict[str, object]:
    """Return the ``density`` and ``vectors`` attributes, given the sense ``vectors`` of ``entry.usages``."""
    densities = compute_densities(
        entry, lambda rows, columns: model.compute_relatedness(vectors[rows], vectors[columns])
    )
    return {"density": densities, "vectors": compress_vectors(vectors, model.profile)}
