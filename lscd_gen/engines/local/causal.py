"""The engine for causal language models, through transformers, on a CPU, CUDA or Apple's MPS."""

import gc
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from lscd_gen.engines.capabilities import require_capabilities
from lscd_gen.engines.hub import ModelFiles
from lscd_gen.engines.local.batching import BatchLimits, BatchScheduler
from lscd_gen.engines.local.causal_tokenizer import BranchTokens, CausalTokenizer, compute_required_length
from lscd_gen.engines.local.loading import (
    load_pretrained_model,
    open_model_directory,
    require_float_checkpoint,
)
from lscd_gen.engines.local.packed_model import PackedModel
from lscd_gen.engines.local.precision import create_out_of_memory_error, select_device
from lscd_gen.engines.local.reference_pass import ForwardResult, compute_branch_output, run_forward_pass
from lscd_gen.engines.local.token_tree import TokenTree, build_token_tree, compute_prefix_length
from lscd_gen.engines.local.verdicts import VerdictStore
from lscd_gen.engines.local.verification import (
    PROBE_TEXT,
    cast_weights_on_access,
    check_packing,
    select_verified_precision,
    verify_quantisation,
)
from lscd_gen.engines.local.weight_store import QuantisedWeightStore
from lscd_gen.engines.protocol import Capability, EngineIdentity, IndexedOutputs, Output, Request
from lscd_gen.errors import ModelError

logger = logging.getLogger(__name__)

QUANTISABLE_MODEL_TYPES = frozenset(
    {"gemma3_text", "llama", "mistral", "olmo2", "phi3", "qwen2", "qwen3", "smollm3"}
)
"""Candidates for integer weights. The identity names the precision, so it is chosen before any check."""

# A CPU pass should fit in the processor's caches; a GPU benefits from the largest batch that fits.
CPU_LIMITS = BatchLimits(max_prefill_tokens=512, max_slots=128, max_cache_bytes=3 * 2**28)
# Requests are tokenised this many at a time, so memory doesn't grow with the job.
_CHUNK_SIZE = 1024
_PACKING = "packing"
# Version 1 cached outputs that ignored these settings; a suffix in the identity excludes them.
_VERSION_2_SETTINGS = ("final_logit_softcapping", "use_bidirectional_attention")


class CausalEngine:
    """Runs a causal model, in packed batches if those reproduce its plain forward pass.

    Args:
        files: The model's files.
        cache_directory: The directory for quantised weights and for the verdicts on the fast paths.

    Raises:
        ModelError: The checkpoint is already quantised.
    """

    def __init__(self, files: ModelFiles, cache_directory: Path) -> None:
        require_float_checkpoint(files)
        self._files = files
        self._cache_directory = cache_directory
        self._verdicts = VerdictStore(cache_directory, files.revision)
        self._device = select_device()
        self._precision = select_verified_precision(
            self._device,
            self._verdicts,
            quantisable=files.config.get("model_type") in QUANTISABLE_MODEL_TYPES,
        )
        suffix = "/v2" if any(map(files.text_config.get, _VERSION_2_SETTINGS)) else ""
        self.identity = EngineIdentity(
            files.name, files.revision, f"transformers/{self._precision.name}{suffix}"
        )
        self.capabilities: frozenset[Capability] = frozenset({"states", "generation", "top_tokens", "scores"})
        if files.text_config.get("use_bidirectional_attention") in (True, "all"):
            # Each token would attend to the continuation that it is to predict.
            self.capabilities -= {"scores"}

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``; see ``Engine.run``."""
        require_capabilities(self, requests)
        config = self._files.text_config
        layer_count = config.get("num_hidden_layers") or config.get("n_layer")
        for layer in {
            layer for request in requests for branch in request.branches for layer in branch.layers
        }:
            if layer_count and layer != -1 and not 1 <= layer <= layer_count:
                raise ModelError(
                    f"Layer {layer} was requested, but {self._files.name} has {layer_count} layers."
                )
        sorted_indices = sorted(range(len(requests)), key=lambda index: requests[index].prefix)
        for start in range(0, len(sorted_indices), _CHUNK_SIZE):
            run_chunk = self._run_packed if self._is_packable else self._run_unpacked
            # Reading the weights starts here, before the tokenizer is loaded.
            _ = self._weight_store
            yield from run_chunk(
                {index: requests[index] for index in sorted_indices[start : start + _CHUNK_SIZE]}
            )

    def _run_packed(self, requests: dict[int, Request]) -> Iterator[IndexedOutputs]:
        texts = list({request.prefix for request in requests.values()})
        prefixes = dict(zip(texts, self._tokenizer.encode(texts), strict=True))
        groups: dict[tuple[str, int], list[TokenTree]] = defaultdict(list)
        for index, request in requests.items():
            branches = self._tokenizer.encode_branches(request)
            if compute_required_length(request, branches) > self._packed_model.max_exact_length:
                with self._packed_model.use_plain_attention():
                    outputs = self._compute_plain_outputs(request, branches)
                yield index, outputs
                continue
            prefix_length = compute_prefix_length(prefixes[request.prefix], branches)
            groups[request.prefix, prefix_length].append(
                build_token_tree(index, request, branches, prefix_length)
            )
        for (prefix, prefix_length), trees in groups.items():
            yield from self._run_trees(prefixes[prefix][:prefix_length], trees)

    def _run_trees(self, prefix: list[int], trees: list[TokenTree]) -> Iterator[IndexedOutputs]:
        """Run ``trees``, halving the batch limits whenever the GPU runs out of memory."""
        model, pending_trees = self._packed_model, {tree.index: tree for tree in trees}
        while pending_trees:
            try:
                model.set_prefix(prefix)
                for index, outputs in BatchScheduler(
                    model, self._tokenizer, list(pending_trees.values()), self._limits
                ).run_to_completion():
                    del pending_trees[index]
                    yield index, outputs
            except torch.OutOfMemoryError as error:
                if self._limits.max_slots == 1:
                    raise create_out_of_memory_error(self._files.name, self._device) from error
                self._limits = self._limits.halve_limits()
                logger.info("Out of memory on %s; retrying with %s", self._device, self._limits)

    def _run_unpacked(self, requests: dict[int, Request]) -> Iterator[IndexedOutputs]:
        for index, request in requests.items():
            yield index, self._compute_plain_outputs(request, self._tokenizer.encode_branches(request))

    def _compute_plain_outputs(self, request: Request, branches: list[BranchTokens]) -> tuple[Output, ...]:
        pairs = zip(request.branches, branches, strict=True)
        return tuple(compute_branch_output(self._model, self._tokenizer, *pair) for pair in pairs)

    @cached_property
    def _limits(self) -> BatchLimits:
        if self._device != "cuda":
            return CPU_LIMITS
        free_bytes = torch.cuda.mem_get_info(self._model.device)[0]
        return BatchLimits(max_prefill_tokens=8192, max_slots=1024, max_cache_bytes=free_bytes // 2)

    @cached_property
    def _is_packable(self) -> bool:
        is_packable = self._verdicts.load_verdict(_PACKING)
        if is_packable is None:
            is_packable = self._float32_probe[1]
            self._verdicts.save_verdict(_PACKING, is_packable)
        logger.info("%s runs %s", self._files.name, "in packed batches" if is_packable else "unbatched")
        return is_packable

    @cached_property
    def _float32_probe(self) -> tuple[ForwardResult, bool]:
        """The plain forward pass over the probe text, and whether packing reproduces it.

        It uses its own copy of the model, in float32 on the CPU, since rounding would hide small errors.
        """
        with open_model_directory(self._files) as directory:
            model = self._load_model(directory, "auto")
            cast_weights_on_access(model)
            layers = {1, model.config.get_text_config().num_hidden_layers, -1}
            expected = run_forward_pass(model, self._probe_tokens, layers)
            is_packable = check_packing(model, self._probe_tokens, expected)
        # The copy has reference cycles, and must be freed before the model is loaded again.
        del model
        gc.collect()
        return expected, is_packable

    @cached_property
    def _probe_tokens(self) -> list[int]:
        return self._tokenizer.encode([PROBE_TEXT])[0][: self._files.context_length]

    @cached_property
    def _tokenizer(self) -> CausalTokenizer:
        with open_model_directory(self._files) as directory:
            return CausalTokenizer(directory, self._files.context_length or 2**20)

    @cached_property
    def _weight_store(self) -> QuantisedWeightStore | None:
        if self._precision.weight_limit is None:
            return None
        return QuantisedWeightStore(self._precision, self._cache_directory, self._files.revision)

    @cached_property
    def _packed_model(self) -> PackedModel:
        return PackedModel(self._model)

    @cached_property
    def _model(self) -> Any:
        with open_model_directory(self._files) as directory:
            weight_store = self._weight_store
            # With dtype="auto", float weights that have been quantised are never read from disk.
            model = self._load_model(directory, "auto" if weight_store else self._precision.dtype)
            if weight_store:
                weight_store.replace_linear_layers(model)
                for parameter in model.parameters():
                    parameter.data = parameter.data.to(self._precision.dtype)
                if not self._verdicts.load_verdict(self._precision.name):
                    actual = run_forward_pass(model, self._probe_tokens).logits
                    expected = self._float32_probe[0].logits
                    verify_quantisation(self._files.name, self._precision, self._verdicts, actual, expected)
            return model.to(self._device)

    def _load_model(self, directory: str, dtype: torch.dtype | str) -> Any:
        from transformers import AutoModelForCausalLM

        return load_pretrained_model(AutoModelForCausalLM, self._files.name, directory, dtype)
