"""A model with its profile: converts usages to sense vectors, definitions and substitutes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lscd_gen.annotation.custom_models import UsageEncoder
from lscd_gen.annotation.features import FeatureExtractor
from lscd_gen.annotation.prompts import Prompt
from lscd_gen.engines.protocol import Engine, EngineIdentity
from lscd_gen.errors import Argument, ModelError
from lscd_gen.schemas.arrays import Vectors, normalise_vectors
from lscd_gen.schemas.profile import Profile, ScaledFeatureSource
from lscd_gen.schemas.reading import Reading
from lscd_gen.schemas.text import Usage

# Limits the memory for raw feature vectors.
_USAGES_PER_BATCH = 20_000


@dataclass(frozen=True)
class CalibratedModel:
    """The interface through which the rest of the package uses a model.

    Attributes:
        extractor: Runs the model. Only calibration needs it directly.
        profile: Selects and scales the features, and maps similarities to the DURel scale.
        notes: Limitations of this model that must be reported with its results.
        refine_relatedness: Revises the relatedness matrix of one word's usages, given those usages.
    """

    extractor: FeatureExtractor
    profile: Profile
    notes: tuple[str, ...] = ()
    refine_relatedness: Callable[[NDArray[np.float64], Sequence[Usage]], NDArray[np.float64]] | None = None

    @property
    def language(self) -> str:
        """The ISO 639-1 code of the language that the model is calibrated for."""
        return self.extractor.language

    @property
    def identity(self) -> EngineIdentity:
        """The model's name, revision and engine."""
        return self.extractor.identity

    @property
    def supports_generation(self) -> bool:
        """True if the model generates text; False for encoders."""
        return self.extractor.supports_generation

    @property
    def embedder_name(self) -> str:
        """The name of the sentence embedder behind ``embed_texts``."""
        return self.extractor.embedder.identity.model

    @property
    def prompt_digest(self) -> str:
        """The digest of the main prompt."""
        return self.extractor.prompt.digest

    @property
    def engine(self) -> Engine:
        """The engine, for requests with other prompts. Raises ModelError for a model object."""
        if isinstance(self.extractor.engine, UsageEncoder):
            raise ModelError(f"{self.identity.model} returns only vectors, and accepts no prompts.")
        return self.extractor.engine

    def load_prompt(self, name: str) -> Prompt:
        """Return the template ``name``, from the user's prompt directory if it is there."""
        return Prompt(name, self.language, self.extractor.prompt.directory)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return a unit-length sentence embedding for each of ``texts``."""
        return self.extractor.embed_texts(texts)

    def annotate_usages(self, usages: Sequence[Usage], *, describe: bool = True) -> list[Reading]:
        """Run the model on usages.

        Args:
            usages: Usages in the model's language.
            describe: If False, definitions and substitutes are generated only if the profile needs them.

        Returns:
            A sense vector, a definition and substitutes for each usage.
        """
        readings: list[Reading] = []
        for start in range(0, len(usages), _USAGES_PER_BATCH):
            features = self.extractor.extract_features(
                usages[start : start + _USAGES_PER_BATCH], self.profile.evidence, describe=describe
            )
            vectors = build_sense_vectors(features.vectors, self.profile.evidence)
            readings += map(Reading, vectors, features.definitions, features.substitutes, strict=True)
        return readings

    def compute_relatedness(self, first: Vectors, second: Vectors) -> NDArray[np.float64]:
        """Return the DURel relatedness of each sense vector in ``first`` to each in ``second``."""
        return self.profile.compute_relatedness(first @ second.T)


def build_sense_vectors(raw_vectors: Sequence[Vectors], sources: Sequence[ScaledFeatureSource]) -> Vectors:
    """Standardise, weight and concatenate the features of several sources.

    Args:
        raw_vectors: For each source, one row per usage.
        sources: Each source's mean, scale and weight.

    Returns:
        Unit-length vectors. The dot product of two is the weighted mean of the sources' cosine similarities.

    Raises:
        ModelError: The vectors' dimension differs from the source's.
    """
    blocks = []
    for vectors, source in zip(raw_vectors, sources, strict=True):
        if vectors.shape[1:] != source.mean.shape:
            raise ModelError(
                f"The profile was fitted on vectors of {len(source.mean)} dimensions, "
                f"but the model returns {vectors.shape[-1]}.",
                t"Omit {Argument('profile')}, or fit one for this model with `calibrate`.",
            )
        blocks.append(normalise_vectors((vectors - source.mean) / source.scale) * source.weight**0.5)
    return normalise_vectors(np.hstack(blocks, dtype=np.float32))
