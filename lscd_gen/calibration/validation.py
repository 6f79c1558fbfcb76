"""Selects the profile for a model and language, and rejects a model that fails the ROC AUC check."""

import logging

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.features import FeatureExtractor
from lscd_gen.calibration.feature_sources import get_auxiliary_encoder_sources, get_default_sources
from lscd_gen.calibration.profile_store import get_shipped_profile_path, load_profile
from lscd_gen.calibration.reference_sets import SenseSet, load_bundled_set
from lscd_gen.config import MULTILINGUAL_GENERATIVE_MODEL, get_default_model
from lscd_gen.errors import Argument, InputError, Message, ModelError
from lscd_gen.schemas.profile import Profile

logger = logging.getLogger(__name__)

MIN_ROC_AUC = 0.65
"""The minimum ROC AUC for separating same-sense pairs from different-sense pairs."""

_ENGLISH_ONLY_FAMILIES = ("smollm2", "gpt2", "bert-base-uncased", "bert-base-cased", "/roberta-")


def load_calibrated_model(extractor: FeatureExtractor, profile: Profile | None = None) -> CalibratedModel:
    """Combine a model with a profile.

    Args:
        extractor: The model.
        profile: The user's profile, which skips the ROC AUC check. Defaults to the shipped profile if there
            is one, and otherwise to one fitted on the reference set.

    Returns:
        The calibrated model.

    Raises:
        InputError: ``profile`` was fitted with another prompt.
        ModelError: The model does not support the language.
    """
    model, language = extractor.identity.model, extractor.language
    if profile is not None:
        if profile.language == language and not _matches_prompt(extractor, profile):
            raise InputError(
                f"The profile was fitted with another prompt "
                f"({profile.prompt}, not {extractor.prompt.digest}).",
                t"Pass the same {Argument('prompts')}.",
                "Fit the profile again with `calibrate`.",
            )
        logger.info("Profile %s: supplied by the caller, fitted for %s", profile.digest, profile.model)
        return CalibratedModel(extractor, profile)
    shipped_profile = _load_shipped_profile(extractor)
    profile = shipped_profile or fit_reference_profile(extractor)
    origin = "shipped with the package" if shipped_profile else "fitted on the reference set"
    logger.info("Profile %s: %s, ROC AUC %s", profile.digest, origin, profile.check)
    unchecked_note = (
        f"Unchecked: there is no calibration set for '{language}', so {model} was calibrated on English, "
        "and nothing shows that it can tell senses apart in this language."
    )
    return CalibratedModel(extractor, profile, (unchecked_note,) if profile.check is None else ())


def fit_reference_profile(extractor: FeatureExtractor) -> Profile:
    """Fit a profile for ``extractor`` on the reference set. Its ``check`` is None if the language has no set.

    Raises:
        ModelError: The model does not support the language.
    """
    # Deferred: it imports scikit-learn, which a run with a shipped profile does not need.
    from lscd_gen.calibration.fitting import fit_to_senses

    _require_language_support(extractor)
    reference = load_reference_set(extractor.language)
    profile = fit_to_senses(extractor, reference)
    if load_bundled_set(extractor.language) is None:
        return profile.model_copy(update={"check": None})
    require_min_roc_auc(extractor, profile)
    # Add the auxiliary encoder after the ROC AUC check; it would pass that check alone.
    auxiliary_sources = get_auxiliary_encoder_sources(extractor)
    if auxiliary_sources and "states" not in extractor.engine.capabilities:
        combined = fit_to_senses(extractor, reference, get_default_sources(extractor) + auxiliary_sources)
        return combined.model_copy(update={"check": profile.check})
    return profile


def load_reference_set(language: str) -> SenseSet:
    """Return the bundled set for ``language``, or the English one if there is none."""
    reference = load_bundled_set(language) or load_bundled_set("en")
    assert reference is not None
    return reference


def require_min_roc_auc(extractor: FeatureExtractor, profile: Profile) -> None:
    """Raise ModelError if ``profile``, fitted for ``extractor``, has a ROC AUC below ``MIN_ROC_AUC``."""
    if profile.check is not None and profile.check < MIN_ROC_AUC:
        raise ModelError(
            f"{profile.model} can't tell senses apart in '{profile.language}': its ROC AUC is "
            f"{profile.check:.2f}, where 0.50 is chance and {MIN_ROC_AUC} is required.",
            *_build_model_advice(extractor),
        )


def _require_language_support(extractor: FeatureExtractor) -> None:
    model, language = extractor.identity.model, extractor.language
    if language != "en" and any(family in model.lower() for family in _ENGLISH_ONLY_FAMILIES):
        raise ModelError(
            f"The text is in '{language}', but {model} reads only English.", *_build_model_advice(extractor)
        )


def _load_shipped_profile(extractor: FeatureExtractor) -> Profile | None:
    path = get_shipped_profile_path(extractor.identity.model, extractor.language)
    # Every shipped profile uses an inner layer.
    if not extractor.supports_inner_layers or not path.is_file():
        return None
    profile = load_profile(path)
    return profile if _matches_prompt(extractor, profile) else None


def _matches_prompt(extractor: FeatureExtractor, profile: Profile) -> bool:
    """Return True if the prompt is the profile's, or is unused because the model is an encoder."""
    return not extractor.supports_generation or profile.prompt == extractor.prompt.digest


def _build_model_advice(extractor: FeatureExtractor) -> tuple[Message, ...]:
    candidates = [get_default_model(extractor.language)]
    if extractor.language != "en":
        candidates.append(MULTILINGUAL_GENERATIVE_MODEL)
    alternatives = [name for name in candidates if name != extractor.identity.model] or ["a larger one"]
    return (
        t"Choose another {Argument('model')}, such as {' or '.join(alternatives)}.",
        t"Pass {Argument('language')} if '{extractor.language}' is wrong.",
    )
