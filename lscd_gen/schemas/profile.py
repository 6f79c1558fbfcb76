"""A model's calibration: the sources of its sense vectors, and the mapping from similarity to judgment."""

import base64
import hashlib
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from lscd_gen.schemas.base import Record

PROFILE_FORMAT = 1
SAME_SENSE_THRESHOLD = 2.5
"""Usages more related than this, on the DURel scale, belong together."""


def _decode_floats(value: Any) -> NDArray[np.float32]:
    if isinstance(value, str):
        return np.frombuffer(base64.b64decode(value, validate=True), "<f4")
    return np.asarray(value, "<f4")


Base64Floats = Annotated[
    NDArray[np.float32],
    PlainValidator(_decode_floats),
    PlainSerializer(lambda floats: base64.b64encode(floats.tobytes()).decode(), return_type=str),
]


class FeatureSource(Record):
    """One component of a sense vector."""

    kind: Literal["state", "next_tokens", "definition", "substitutes"]
    """A hidden state, or a sentence embedding of the likeliest next tokens or of generated text."""
    cue: str = ""
    """The name of a block in the prompt. Empty for an encoder, which is read at the word itself."""
    layer: int = -1
    encoder: str = ""
    """A second model that the state comes from, in place of the profile's own."""
    weight: float = Field(1.0, gt=0)


class ScaledFeatureSource(FeatureSource):
    """A source, with its vectors' mean and spread over a fixed set of usages of many words."""

    mean: Base64Floats
    scale: Base64Floats


class Profile(Record):
    format_version: int = PROFILE_FORMAT
    model: str
    language: str
    prompt: str
    """The digest of the prompt that it was fitted with."""
    evidence: list[ScaledFeatureSource] = Field(min_length=1)
    similarities: list[float] = Field(min_length=2)
    judgments: list[float]
    """The DURel value at each of the similarities, linearly interpolated."""
    gap: float | None = Field(None, gt=0)
    """A cluster is split where two groups in it are this much more similar within than between."""
    misassignment: float = Field(0.0, ge=0, le=1)
    """The measured share of a sense's usages that end up in one given other sense."""
    check: float | None = None
    """ROC AUC for same-sense against different-sense pairs; .5 is chance. None if not validated."""
    words: list[str] = Field(default_factory=list)
    """The words that the profile was fitted on."""

    @model_validator(mode="after")
    def _validate_mapping(self) -> Self:
        if len(self.similarities) != len(self.judgments) or (np.diff(self.similarities) <= 0).any():
            raise ValueError("similarities must be strictly increasing and as long as judgments")
        return self

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    def compute_relatedness(self, similarity: NDArray[Any]) -> NDArray[np.float64]:
        """Map ``similarity``, the dot products of sense vectors, to the DURel scale."""
        return np.asarray(np.interp(similarity, self.similarities, self.judgments))
