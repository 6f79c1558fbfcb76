"""``Annotator``: selects, opens and calibrates a model for the language of its input."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.custom_engines import wrap_custom_engine
from lscd_gen.annotation.custom_models import (
    MODEL_OBJECT_PREFIX,
    SentenceTransformerLike,
    UsageEncoder,
    VectorFunction,
    create_usage_encoder,
)
from lscd_gen.annotation.features import FeatureExtractor
from lscd_gen.annotation.pair_scoring import VectorPairScorer, build_judgment, score_usage_pairs
from lscd_gen.annotation.prompts import Prompt
from lscd_gen.calibration.profile_store import load_profile
from lscd_gen.calibration.validation import load_calibrated_model, load_reference_set
from lscd_gen.config import (
    ENGLISH_EMBEDDER,
    MULTILINGUAL_EMBEDDER,
    MULTILINGUAL_GENERATIVE_MODEL,
    PathLike,
    get_cache_directory,
    get_default_model,
)
from lscd_gen.corpus.language import detect_language, parse_language_code
from lscd_gen.engines.factory import is_server_url, open_embedder, open_engine, validate_engine_options
from lscd_gen.engines.protocol import Engine
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.profile import Profile
from lscd_gen.schemas.reading import Judgment, Reading
from lscd_gen.schemas.text import Usage

logger = logging.getLogger(__name__)

type ModelSource = PathLike | SentenceTransformerLike | VectorFunction
"""A model's name or directory, or a model object."""
type ModelArgument = Annotator | ModelSource | None
"""Everything that the ``model`` argument of a public function accepts."""

_LANGUAGE_DETECTION_SAMPLE_SIZE = 50
_FINGERPRINT_USAGE_COUNT = 4


class Annotator:
    """Judges, defines and embeds usages. A named model is loaded only for outputs that are not cached.

    Args:
        model: A Hugging Face name, a directory, a sentence-transformers model, or a function from a list of
            ``Usage`` objects to an array with one vector per usage. The last two give no definitions or
            substitutes and are never cached; without ``profile`` they are also called on the bundled
            reference usages. The default depends on the language.
        language: A language code. By default it is detected from the usages.
        engine: ``"transformers"``, ``"vllm"``, a server's URL, or an object that follows ``Engine`` and so
            replaces ``model``. An object's outputs are cached under its identity, unless the identity's
            ``revision`` is empty.
        ray: A Ray cluster's address, or True for workers on this machine.
        profile: A profile or its path. It replaces the model's calibration and skips the ROC AUC check.
        prompts: A directory of templates that override the bundled ones.
        cache: The cache directory.

    Raises:
        InputError: An argument is invalid, or conflicts with another.
        ModelError: The named model cannot be found.
    """

    def __init__(
        self,
        model: ModelSource | None = None,
        *,
        language: str | None = None,
        engine: str | Engine | None = None,
        ray: str | bool | None = None,
        profile: Profile | PathLike | None = None,
        prompts: PathLike | None = None,
        cache: PathLike | None = None,
    ) -> None:
        self.language = parse_language_code(language) if language else None
        self._engine_name = engine if isinstance(engine, str) else None
        self._ray = ray or False
        self._profile = profile if isinstance(profile, Profile | None) else load_profile(Path(profile))
        self._prompt_directory = Path(prompts) if prompts else None
        self.cache_directory = get_cache_directory(cache)
        # An invalid model fails here, before a corpus is read.
        self._explicit_engine = self._open_explicit_engine(model, engine)
        self._calibrated_models: dict[str, CalibratedModel] = {}
        self._fingerprints: dict[str, bytes] = {}

    def judge(self, pairs: Sequence[tuple[Usage, Usage]]) -> list[Judgment]:
        """Return the DURel relatedness of each of ``pairs``, computed from the usages' sense vectors."""
        if not pairs:
            return []
        model = self._select_model([usage for pair in pairs for usage in pair])
        scores = score_usage_pairs(VectorPairScorer(model), pairs).tolist()
        return [
            build_judgment(first.id, second.id, score)
            for (first, second), score in zip(pairs, scores, strict=True)
        ]

    def define(self, usages: Sequence[Usage]) -> list[str]:
        """Return a definition for each of ``usages``; empty where the model gives none."""
        return [reading.definition for reading in self.read(usages)]

    def substitute(self, usages: Sequence[Usage]) -> list[list[str]]:
        """Return the substitutes for the target word in each of ``usages``."""
        return [list(reading.substitutes) for reading in self.read(usages)]

    def embed(self, usages: Sequence[Usage]) -> Vectors:
        """Return a unit-length sense vector for each of ``usages``, one per row."""
        return np.array([reading.vector for reading in self.read(usages, describe=False)], dtype=np.float32)

    def read(self, usages: Sequence[Usage], *, describe: bool = True) -> list[Reading]:
        """Run the model once on each usage.

        Args:
            usages: Usages in one language.
            describe: If False, skip the definitions and substitutes unless the profile needs them.

        Returns:
            Each usage's sense vector, definition and substitutes.
        """
        return self._select_model(usages).annotate_usages(usages, describe=describe) if usages else []

    def get_calibrated_model(self, language: str) -> CalibratedModel:
        """Return the model calibrated for ``language``, an ISO 639-1 code.

        Raises:
            ModelError: The model does not support the language.
        """
        fingerprint = self._compute_fingerprint(language)
        if self._fingerprints.get(language) != fingerprint:
            extractor = self.create_feature_extractor(language)
            model = load_calibrated_model(extractor, self._profile)
            notes = (*model.notes, *self._list_model_notes(extractor))
            self._calibrated_models[language] = replace(model, notes=notes)
            self._fingerprints[language] = fingerprint
        return self._calibrated_models[language]

    def create_feature_extractor(self, language: str) -> FeatureExtractor:
        """Return the uncalibrated model with its prompt for ``language``, an ISO 639-1 code."""
        embedder_name = ENGLISH_EMBEDDER if language == "en" else MULTILINGUAL_EMBEDDER
        embedder = open_embedder(embedder_name, self.cache_directory)
        engine = self._explicit_engine or self._open_named_engine(get_default_model(language))
        identity = engine.identity
        logger.info(
            "Model for %r: %s (revision %s, engine %s)",
            language,
            identity.model,
            identity.revision or "unknown",
            identity.engine,
        )
        prompt = Prompt("reading", language, self._prompt_directory)
        open_encoder = partial(
            open_engine, kind=None, cache=self.cache_directory, ray=self._ray, task="Encoding"
        )
        return FeatureExtractor(engine, embedder, prompt, lru_cache(open_encoder))

    def _select_model(self, usages: Sequence[Usage]) -> CalibratedModel:
        sample = usages[:: max(1, len(usages) // _LANGUAGE_DETECTION_SAMPLE_SIZE)]
        return self.get_calibrated_model(self.language or detect_language(usage.context for usage in sample))

    def _compute_fingerprint(self, language: str) -> bytes:
        """Return a few of a model object's vectors, so that fine-tuning it triggers a new calibration."""
        if self._profile or not isinstance(self._explicit_engine, UsageEncoder):
            return b""
        usages = load_reference_set(language).usages[:_FINGERPRINT_USAGE_COUNT]
        return self._explicit_engine.encode_usages(usages).tobytes()

    def _list_model_notes(self, extractor: FeatureExtractor) -> list[str]:
        name = extractor.identity.model
        if extractor.supports_generation:
            return []
        if isinstance(extractor.engine, UsageEncoder):
            return [f"{name} returns only vectors, so there are no definitions or substitutes."]
        note = f"{name} is an encoder, so there are no definitions."
        if not self._explicit_engine:
            note += f' To get them, use `model="{MULTILINGUAL_GENERATIVE_MODEL}"`.'
        return [note]

    def _open_explicit_engine(
        self, model: ModelSource | None, engine: str | Engine | None
    ) -> Engine | UsageEncoder | None:
        """Return the engine that the arguments specify, or None if the language decides."""
        if engine is not None and not isinstance(engine, str):
            _reject_arguments("an engine object", model=model, ray=self._ray or None)
            return wrap_custom_engine(engine, self.cache_directory)
        if model is not None and not isinstance(model, str | os.PathLike):
            encoder = create_usage_encoder(model)
            _reject_arguments("a model object", engine=engine, ray=self._ray or None)
            return encoder
        validate_engine_options(engine, self._ray)
        name = os.fspath(model) if model else self._profile.model if self._profile else None
        if name and name.startswith(MODEL_OBJECT_PREFIX):
            raise InputError(
                f"{name} is a Python object, which cannot be loaded by name.",
                t"In Python, pass the object as {Argument('model')}.",
            )
        return self._open_named_engine(name) if name or is_server_url(engine) else None

    def _open_named_engine(self, model_name: str | None) -> Engine:
        return open_engine(model_name, self._engine_name, self.cache_directory, ray=self._ray)


def resolve_annotator(model: ModelArgument) -> Annotator:
    """Return ``model`` if it is an ``Annotator``, and otherwise one for it with the default options."""
    return model if isinstance(model, Annotator) else Annotator(model)


def _reject_arguments(conflict: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None:
            raise InputError(
                t"{Argument(name, value)} cannot be combined with {conflict}.", t"Omit {Argument(name)}."
            )
