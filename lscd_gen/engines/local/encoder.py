"""The engine for encoders such as XLM-R and BERT: a span's states, and its most probable substitutes."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn

from lscd_gen.engines.capabilities import require_capabilities
from lscd_gen.engines.hub import ModelFiles
from lscd_gen.engines.local.early_exit import capture_layer_outputs, get_layer_module
from lscd_gen.engines.local.encoder_tokenizer import EncoderTokenizer, TokenSpan
from lscd_gen.engines.local.loading import (
    load_pretrained_model,
    open_model_directory,
    require_float_checkpoint,
)
from lscd_gen.engines.local.precision import create_out_of_memory_error, select_device
from lscd_gen.engines.local.verdicts import VerdictStore
from lscd_gen.engines.local.verification import PROBE_TEXT, select_verified_precision, verify_quantisation
from lscd_gen.engines.protocol import Capability, EngineIdentity, IndexedOutputs, Output, Request
from lscd_gen.schemas.arrays import Vectors

logger = logging.getLogger(__name__)

_QUANTISABLE_MODEL_TYPES = frozenset({"bert", "roberta", "xlm-roberta"})
"""Candidates for integer weights, which are checked against the float weights on first use."""
_HEAD_WEIGHT_PATTERN = re.compile(r"(lm_head|(cls\.|lm_)?predictions|vocab_transform|head)\.")
# Requests are tokenised and sorted this many at a time, so memory doesn't grow with the job.
_CHUNK_SIZE = 1024


class EncoderEngine:
    """Runs an encoder. It supports ``top_tokens`` only if the checkpoint has a masked-LM head.

    Args:
        files: The model's files.
        cache_directory: The directory for quantised weights and for the verdict on them.

    Raises:
        ModelError: The checkpoint is already quantised.
    """

    def __init__(self, files: ModelFiles, cache_directory: Path) -> None:
        require_float_checkpoint(files)
        self._files = files
        self._device = select_device()
        self._max_batch_tokens = 1024 if self._device == "cpu" else 16384
        self._verdicts = VerdictStore(cache_directory, files.revision)
        self._precision = select_verified_precision(
            self._device,
            self._verdicts,
            quantisable=files.config.get("model_type") in _QUANTISABLE_MODEL_TYPES,
        )
        self._cache_directory = cache_directory
        self.identity = EngineIdentity(
            files.name, files.revision, f"transformers-encoder/{self._precision.name}"
        )

    @cached_property
    def capabilities(self) -> frozenset[Capability]:
        """Derived from weight names, since a fine-tuned model's config often lists a removed head."""
        with open_model_directory(self._files) as directory:
            has_head = any(_HEAD_WEIGHT_PATTERN.match(name) for name in _list_weight_names(Path(directory)))
        return frozenset({"states", "top_tokens"} if has_head else {"states"})

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``; see ``Engine.run``."""
        require_capabilities(self, requests)
        for start in range(0, len(requests), _CHUNK_SIZE):
            chunk = requests[start : start + _CHUNK_SIZE]
            spans = self._tokenizer.encode_requests(chunk)
            pending_indices = sorted(range(len(chunk)), key=lambda index: -len(spans[index].ids))
            while pending_indices:
                batch = pending_indices[
                    : max(1, self._max_batch_tokens // len(spans[pending_indices[0]].ids))
                ]
                try:
                    outputs = list(
                        self._run_batch([chunk[index] for index in batch], [spans[index] for index in batch])
                    )
                except torch.OutOfMemoryError as error:
                    if len(batch) == 1:
                        raise create_out_of_memory_error(self._files.name, self._device) from error
                    self._max_batch_tokens //= 2
                    logger.info(
                        "Out of memory on %s; retrying with %d tokens", self._device, self._max_batch_tokens
                    )
                    continue
                del pending_indices[: len(batch)]
                yield from zip((start + index for index in batch), outputs, strict=True)

    @torch.inference_mode()
    def _run_batch(self, requests: list[Request], spans: list[TokenSpan]) -> Iterator[tuple[Output, ...]]:
        branches = [branch for request in requests for branch in request.branches]
        layers = {layer for branch in branches for layer in branch.layers}
        top_token_count = max((branch.top_tokens for branch in branches), default=0)
        states = self._compute_states(spans, layers) if layers else {}
        words = self._predict_substitutes(spans, top_token_count) if top_token_count else [()] * len(spans)
        for row, request in enumerate(requests):
            yield tuple(
                Output(
                    states=np.stack([states[layer][row] for layer in branch.layers])
                    if branch.layers
                    else None,
                    top_tokens=words[row][: branch.top_tokens],
                )
                for branch in request.branches
            )

    def _compute_states(self, spans: list[TokenSpan], layers: set[int]) -> dict[int, Vectors]:
        def pool_spans(output: Any) -> Vectors:
            hidden = output if isinstance(output, Tensor) else output[0]
            means = [hidden[row, span.start : span.end].float().mean(0) for row, span in enumerate(spans)]
            return torch.stack(means).cpu().numpy()

        modules = {layer: get_layer_module(self._model.base_model, layer) for layer in layers}
        with capture_layer_outputs(modules, pool_spans) as states:
            self._model.base_model(**self._pad_batch([span.ids for span in spans]))
        return states

    def _predict_substitutes(
        self, spans: list[TokenSpan], top_token_count: int
    ) -> list[tuple[tuple[str, float], ...]]:
        def select_mask_positions(_: nn.Module, __: Any, output: Any) -> None:
            # With a large vocabulary, the head costs more for each token than all the layers.
            rows = range(len(spans)), [span.start for span in spans]
            output.last_hidden_state = output.last_hidden_state[rows][:, None]

        with self._model.base_model.register_forward_hook(select_mask_positions):
            logits = self._model(
                **self._pad_batch([self._tokenizer.mask_span(span) for span in spans])
            ).logits
        log_probs = logits[:, 0].float().log_softmax(-1).cpu()
        return [
            self._tokenizer.get_top_words(*pair, top_token_count)
            for pair in zip(log_probs, spans, strict=True)
        ]

    def _pad_batch(self, sequences: list[list[int]]) -> dict[str, Tensor]:
        ids = nn.utils.rnn.pad_sequence(list(map(torch.tensor, sequences)), True, -1).to(self._device)
        pad_token_id = self._model.config.pad_token_id or 0
        return {"input_ids": ids.where(ids >= 0, pad_token_id), "attention_mask": (ids >= 0).long()}

    @cached_property
    def _tokenizer(self) -> EncoderTokenizer:
        with open_model_directory(self._files) as directory:
            # RoBERTa-style models reserve two positions for padding.
            return EncoderTokenizer(directory, self._files.config.get("max_position_embeddings", 512) - 2)

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel, AutoModelForMaskedLM

        with open_model_directory(self._files) as directory:
            model_class = AutoModelForMaskedLM if "top_tokens" in self.capabilities else AutoModel
            model = load_pretrained_model(model_class, self._files.name, directory, torch.float32)
            if self._precision.weight_limit is not None:
                self._quantise_model(model)
            return model.to(self._device, self._precision.dtype)

    def _quantise_model(self, model: Any) -> None:
        from lscd_gen.engines.local.weight_store import QuantisedWeightStore

        @torch.inference_mode()
        def compute_probe_states() -> Tensor:
            (span,) = self._tokenizer.encode_requests([Request("", PROBE_TEXT, ())])
            return torch.as_tensor(model.base_model(torch.tensor([span.ids]))[0][0])

        is_verified = self._verdicts.load_verdict(self._precision.name)
        expected = None if is_verified else compute_probe_states()
        store = QuantisedWeightStore(self._precision, self._cache_directory, self._files.revision)
        store.replace_linear_layers(model)
        model.to(self._precision.dtype)
        if expected is not None:
            verify_quantisation(
                self._files.name, self._precision, self._verdicts, compute_probe_states(), expected
            )


def _list_weight_names(directory: Path) -> Iterator[str]:
    files = list(directory.glob("*.safetensors"))
    for file in files:
        yield from safe_open(file, "pt").keys()  # type: ignore[no-untyped-call]
    for file in [] if files else directory.glob("pytorch_model*.bin"):
        yield from torch.load(file, "meta", weights_only=True)
