"""Adapters for the objects that ``model`` accepts: sentence-transformers models and functions.

Their outputs are never cached: a function's closure and a model's weights can change while the name stays.
"""

import reprlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lscd_gen.annotation.context_window import extract_window
from lscd_gen.engines.protocol import Capability, EngineIdentity
from lscd_gen.errors import Argument, InputError, ModelError, get_first_line
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Vectors
from lscd_gen.schemas.text import Usage

MODEL_OBJECT_PREFIX = "python:"
"""Starts the name of a model object in profiles and signatures, where it is not a loadable name."""
# Limits the memory for token embeddings.
_USAGES_PER_BATCH = 256

type VectorFunction = Callable[[list[Usage]], ArrayLike]
"""Maps usages to an array with one vector per usage."""


class SentenceTransformerLike(Protocol):
    """The members of ``sentence_transformers.SentenceTransformer`` that are used."""

    @property
    def encode(self) -> Callable[..., Any]: ...

    @property
    def tokenizer(self) -> Any: ...

    @property
    def max_seq_length(self) -> int | None: ...


@dataclass(frozen=True)
class UsageEncoder:
    """A model that maps usages directly to vectors, with no prompt."""

    identity: EngineIdentity
    function: VectorFunction
    capabilities: ClassVar[frozenset[Capability]] = frozenset({"states"})

    def encode_usages(self, usages: Sequence[Usage]) -> Vectors:
        """Return one vector for each of ``usages``.

        Raises:
            ModelError: The result is not a finite numeric array with one row per usage.
        """
        name = self.identity.model
        result = self.function(list(usages))
        try:
            vectors = _convert_to_array(result)
        except (TypeError, ValueError) as error:
            raise ModelError(
                f"{name} returned {reprlib.repr(result)}, not a numeric array: {get_first_line(error)}"
            ) from error
        if vectors.ndim != 2 or len(vectors) != len(usages) or not vectors.shape[1]:
            raise ModelError(
                f"{name} returned {type(result).__name__} of shape {vectors.shape} for {len(usages)} usages; "
                f"expected an array of shape ({len(usages)}, dimensions)."
            )
        if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
            usage = usages[int(is_finite.argmin())]
            raise ModelError(f"{name} returned NaN or infinity for usage {usage.id!r} of {usage.word!r}.")
        return vectors


def create_usage_encoder(model: Any) -> UsageEncoder:
    """Wrap ``model``, a sentence-transformers model or a ``VectorFunction``.

    Raises:
        InputError: ``model`` is neither.
    """
    # A sentence-transformers model is callable too, so it is tested first.
    is_instance, has_encode = not isinstance(model, type), hasattr(model, "encode")
    if is_instance and has_encode and hasattr(model, "tokenizer") and hasattr(model, "max_seq_length"):
        name = getattr(model.tokenizer, "name_or_path", "") or type(model).__name__
        identity = EngineIdentity(MODEL_OBJECT_PREFIX + name, "", "sentence-transformers")
        return UsageEncoder(identity, partial(_embed_target_words, model))
    if is_instance and callable(model) and not has_encode:
        name = getattr(model, "__name__", type(model).__name__)
        return UsageEncoder(EngineIdentity(MODEL_OBJECT_PREFIX + name, "", "function"), model)
    raise InputError(
        t"{Argument('model')} must be a model name, a directory, a sentence-transformers model or a function "
        t"from a list of usages to vectors, not {reprlib.repr(model)}.",
        *([t"Pass an engine as {Argument('engine')} of `Annotator`."] if hasattr(model, "run") else []),
    )


def _embed_target_words(model: SentenceTransformerLike, usages: list[Usage]) -> Vectors:
    """Mean-pool the target word's token embeddings: a sentence embedding is the same for all its words."""

    def iter_vectors() -> Iterator[Vectors]:
        for batch in batched(usages, _USAGES_PER_BATCH, strict=False):
            texts, masks = zip(*(_locate_target_tokens(model, usage) for usage in batch), strict=True)
            # The empty prompt overrides the model's default prompt, which would shift the tokens.
            outputs = model.encode(
                list(texts), prompt="", output_value="token_embeddings", show_progress_bar=False
            )
            for embeddings, mask in zip(outputs, masks, strict=True):
                if len(embeddings) != len(mask):
                    raise _build_alignment_error(f"{len(embeddings)} embeddings for {len(mask)} tokens")
                yield _convert_to_array(embeddings)[mask].mean(axis=0)

    return np.array(list(track_progress(iter_vectors(), "Encoding", len(usages), "usage")))


def _locate_target_tokens(model: SentenceTransformerLike, usage: Usage) -> tuple[str, list[bool]]:
    """Return the text to encode, and for each token whether it overlaps the target word."""
    if not getattr(model.tokenizer, "is_fast", False):
        raise _build_alignment_error("its tokenizer is not a fast transformers tokenizer")
    before, word, after = extract_window(usage)
    while True:
        text = (before + word + after).rstrip()
        encoding = model.tokenizer(
            text, truncation=True, max_length=model.max_seq_length, return_offsets_mapping=True
        )
        word_start, word_end = len(before), len(before) + len(word)
        mask = [start < word_end and end > word_start for start, end in encoding["offset_mapping"]]
        if any(mask):
            return text, mask
        if not before:
            # The tokenizer drops every character of the word, so only its context is available.
            return text, [True] * len(mask)
        # The left context alone exceeds max_seq_length.
        before = before[len(before) // 2 + 1 :].lstrip()


def _build_alignment_error(reason: str) -> ModelError:
    return ModelError(
        f"The target word cannot be located in the sentence-transformers model's tokens: {reason}.",
        t"Pass a function from a list of usages to vectors as {Argument('model')}.",
    )


def _convert_to_array(values: Any) -> Vectors:
    """Copy ``values`` to float32. NumPy cannot read a tensor on a GPU, in bfloat16 or with a gradient."""
    if hasattr(values, "detach"):
        values = values.detach().float().cpu().numpy()
    return np.array(values, dtype=np.float32)
