"""Selects the feature sources that an engine can provide."""

from collections.abc import Sequence

from lscd_gen.annotation.features import FeatureExtractor
from lscd_gen.engines.hub import locate_model
from lscd_gen.schemas.profile import FeatureSource

# Fractions of the layer count. The last layers specialise in the output, and separate senses less well.
_DECODER_DEPTH, _ENCODER_DEPTH = 7 / 8, 11 / 12
_CANDIDATE_DEPTHS = (0.75, 0.83, _DECODER_DEPTH, _ENCODER_DEPTH)
# A bidirectional encoder's errors differ from a generative model's.
_AUXILIARY_ENCODER_SOURCE = FeatureSource(
    kind="state", layer=11, encoder="FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"
)


def get_default_sources(extractor: FeatureExtractor) -> list[FeatureSource]:
    """Return the most informative sources that the engine of ``extractor`` supports."""
    if "states" in extractor.engine.capabilities:
        depth = _DECODER_DEPTH if extractor.supports_generation else _ENCODER_DEPTH
        return _build_state_sources(extractor, [depth])
    # Generated text adds no information to the next-token distribution.
    if "top_tokens" in extractor.engine.capabilities:
        return [FeatureSource(kind="next_tokens", cue="substitutes")]
    return [FeatureSource(kind="substitutes"), FeatureSource(kind="definition")]


def get_auxiliary_encoder_sources(extractor: FeatureExtractor) -> list[FeatureSource]:
    """Return the auxiliary encoder's source for ``extractor``, or none where its gain is unmeasured."""
    return [_AUXILIARY_ENCODER_SOURCE] if extractor.supports_generation and extractor.language == "en" else []


def get_candidate_sources(extractor: FeatureExtractor) -> list[FeatureSource]:
    """Return the sources of ``extractor`` to evaluate against human judgments."""
    if "states" in extractor.engine.capabilities:
        sources = _build_state_sources(extractor, _CANDIDATE_DEPTHS)
    else:
        sources = get_default_sources(extractor)
    return sources + get_auxiliary_encoder_sources(extractor)


def _build_state_sources(extractor: FeatureExtractor, depths: Sequence[float]) -> list[FeatureSource]:
    layer_count = 0
    if extractor.supports_inner_layers:
        layer_count = locate_model(extractor.identity.model).text_config.get("num_hidden_layers", 0)
    layers = dict.fromkeys(round(depth * layer_count) for depth in depths)
    cue = "substitutes" if extractor.supports_generation else ""
    return [
        FeatureSource(kind="state", cue=cue, layer=layer if 0 < layer < layer_count else -1)
        for layer in layers
    ]
