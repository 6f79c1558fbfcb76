"""Matching of a definition against the usages of any word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.config import MULTILINGUAL_GENERATIVE_MODEL
from lscd_gen.dictionary.matching import build_glossed_usage, build_paraphrase_usage
from lscd_gen.errors import Argument, ModelError
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.schemas.sense import AnnotatedUsage
from lscd_gen.schemas.text import Usage


@dataclass(frozen=True)
class MeaningMatcher:
    """Selects the usages that have a meaning, by their relatedness to synthetic reference usages.

    Each reference usage is a term that the model generated for the meaning, glossed with the definition.
    Glossing the candidate word itself fails: "cargo: a large boat" is still embedded as cargo.

    Attributes:
        model: The model that annotates the usages.
        terms: The model's words for the meaning.
        reference_vectors: The vectors of the reference usages.
    """

    model: CalibratedModel
    terms: tuple[str, ...]
    reference_vectors: Vectors

    @classmethod
    def from_definition(cls, definition: str, model: CalibratedModel) -> MeaningMatcher:
        """Generate the terms and reference vectors of ``definition`` with ``model``.

        Raises:
            ModelError: ``model`` is an encoder.
        """
        if not model.supports_generation:
            raise ModelError(
                f"{model.identity.model} is an encoder, so it cannot generate words for a meaning.",
                t"Use a generative model, such as {Argument('model', MULTILINGUAL_GENERATIVE_MODEL)}.",
            )
        (paraphrase,) = model.annotate_usages([build_paraphrase_usage(definition)])
        references = model.annotate_usages(
            [build_glossed_usage(term, definition) for term in paraphrase.substitutes], describe=False
        )
        vectors = np.stack([reading.vector for reading in references or [paraphrase]])
        return cls(model, paraphrase.substitutes, vectors)

    def select_usages(self, usages: Sequence[Usage]) -> list[AnnotatedUsage]:
        """Return the ``usages`` that have the meaning, in descending order of typicality.

        Definitions and substitutes are generated only for those.
        """
        scores = np.array(
            [
                self.model.compute_relatedness(reading.vector, self.reference_vectors).mean()
                for reading in self.model.annotate_usages(usages, describe=False)
            ]
        )
        indices = [
            index
            for index in np.argsort(-scores, kind="stable").tolist()
            if scores[index] >= SAME_SENSE_THRESHOLD
        ]
        readings = self.model.annotate_usages([usages[index] for index in indices])
        return [
            AnnotatedUsage(
                **dict(usages[index]),
                definition=reading.definition,
                substitutes=list(reading.substitutes),
                typicality=round(scores[index], 3),
            )
            for index, reading in zip(indices, readings, strict=True)
        ]
