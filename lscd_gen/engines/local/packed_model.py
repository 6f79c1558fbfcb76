"""Runs token trees through a causal model, computing the prefix and each token once, without padding."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lscd_gen.engines.local.attention import KeyValueCache, Packing, PrefixCache, compute_packed_attention
from lscd_gen.engines.local.early_exit import capture_layer_outputs
from lscd_gen.engines.local.reference_pass import get_text_decoder
from lscd_gen.engines.local.token_tree import TokenTree

_ATTENTION_NAME = "lscd_gen_packed"
# Settings that change attention or positions beyond some prompt length. Packed attention ignores them.
_LENGTH_LIMIT_SETTINGS = ("sliding_window", "attention_chunk_size", "original_max_position_embeddings")


def _apply_rms_norm(norm: Any, states: Tensor) -> Tensor:
    """Equivalent to transformers' RMS norm, in three passes over ``states`` instead of seven."""
    length = torch.linalg.vector_norm(states, dim=-1, keepdim=True).float()
    scale = length.square_().div_(states.shape[-1]).add_(norm.variance_epsilon).rsqrt_()
    return torch.mul(states, scale.to(states.dtype)).mul_(norm.weight)


class PackedModel:
    """Wraps the transformers causal ``model``, replacing its attention and RMS norms in place."""

    def __init__(self, model: Any) -> None:
        from transformers import AttentionInterface

        AttentionInterface.register(_ATTENTION_NAME, compute_packed_attention)
        self._base_model = get_text_decoder(model)
        self._config = self._base_model.config
        self._plain_attention_name = self._config._attn_implementation
        self._base_model.set_attn_implementation(_ATTENTION_NAME)
        for module in model.modules():
            # Gemma's norm uses a different formula and lacks this attribute.
            if hasattr(module, "variance_epsilon"):
                module.forward = partial(_apply_rms_norm, module)
        self._head = model.get_output_embeddings()
        embeddings = model.get_input_embeddings().weight
        self._device, self._dtype = embeddings.device, embeddings.dtype
        # Freeing one large block raises glibc's mmap threshold, so that it reuses memory instead of mapping
        # new pages for every intermediate result.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        self._prefix_tokens: list[int] = []
        self._prefix: PrefixCache | None = None

    @property
    def max_exact_length(self) -> float:
        """The token count up to which packed attention equals the model's own; infinity if it always does."""
        limits = (getattr(self._config, name, None) for name in _LENGTH_LIMIT_SETTINGS)
        return min(filter(None, limits), default=math.inf)

    @contextlib.contextmanager
    def use_plain_attention(self) -> Iterator[None]:
        """Restore the model's own attention within the block."""
        self._base_model.set_attn_implementation(self._plain_attention_name)
        try:
            yield
        finally:
            self._base_model.set_attn_implementation(_ATTENTION_NAME)

    @property
    def bytes_per_token(self) -> int:
        """The KV cache size of one token."""
        return math.prod(self._get_cache_shape(1)) * int(self._dtype.itemsize)

    @torch.inference_mode()
    def allocate_kv_cache(self, slot_count: int, capacity: int) -> KeyValueCache:
        """Return an empty KV cache with ``slot_count`` slots of ``capacity`` tokens."""
        # A single allocation returns to the system when freed; many small ones would fragment the heap.
        shape = self._get_cache_shape(slot_count * capacity)
        return KeyValueCache(torch.zeros(shape, dtype=self._dtype, device=self._device), slot_count)

    def _get_cache_shape(self, token_count: int) -> tuple[int, ...]:
        config = self._config
        head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        head_count = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        return config.num_hidden_layers, 2, head_count, token_count, head_size

    def set_prefix(self, tokens: list[int]) -> None:
        """Compute and cache the keys and values of ``tokens``, which precede all later trees."""
        if tokens == self._prefix_tokens:
            return
        self._prefix_tokens, self._prefix = [], None
        if tokens:
            kv_cache, positions = self.allocate_kv_cache(1, len(tokens)), np.arange(len(tokens))
            packing = self._build_packing(
                positions, np.tri(len(tokens), dtype=bool)[None], kv_cache, positions
            )
            self._run_forward_pass(tokens, positions.tolist(), packing, [-1], [0])
            self._prefix_tokens, self._prefix = tokens, PrefixCache(kv_cache)

    def prefill_trees(
        self,
        trees: Sequence[TokenTree],
        layers: list[int],
        rows: list[int],
        kv_cache: KeyValueCache | None,
        slots: list[int],
    ) -> dict[int, Tensor]:
        """Run all tokens of ``trees`` in one forward pass.

        Args:
            trees: The token trees.
            layers: The layers whose states to return.
            rows: The tokens whose states to return, as indices into the concatenated trees.
            kv_cache: Receives the keys and values; None if nothing will be generated.
            slots: Each tree's slot in ``kv_cache``.

        Returns:
            The states at ``rows`` for each layer.
        """
        width = max(len(tree.tokens) for tree in trees)
        visibility = np.zeros((len(trees), width, width), dtype=bool)
        cells, cache_indices = [], []
        for tree_index, tree in enumerate(trees):
            token_count = len(tree.tokens)
            visibility[tree_index, :token_count, :token_count] = tree.compute_visibility()
            cells.append(tree_index * width + np.arange(token_count))
            cache_indices.append(
                slots[tree_index] * kv_cache.capacity + np.arange(token_count) if kv_cache else cells[-1]
            )
        packing = self._build_packing(
            np.concatenate(cells), visibility, kv_cache, np.concatenate(cache_indices)
        )
        tokens = [token for tree in trees for token in tree.tokens]
        return self._run_forward_pass(
            tokens, [depth for tree in trees for depth in tree.depths], packing, layers, rows
        )

    def decode_step(
        self,
        tokens: list[int],
        depths: list[int],
        cells: list[int],
        cache_indices: list[int],
        visibility: NDArray[np.bool_],
        kv_cache: KeyValueCache,
    ) -> Tensor:
        """Run one more token for each active generation.

        Args:
            tokens: The last token of each generation.
            depths: Each token's position after the prefix.
            cells: Each token's index in the flattened (slots, lanes) grid.
            cache_indices: Each token's index in ``kv_cache``.
            visibility: The attention mask, of shape (slots, lanes, capacity).
            kv_cache: The keys and values of earlier tokens.

        Returns:
            The final state of each token.
        """
        packing = self._build_packing(np.array(cells), visibility, kv_cache, np.array(cache_indices))
        packing.reads_cache = True
        return self._run_forward_pass(tokens, depths, packing, [-1], list(range(len(tokens))))[-1]

    @torch.inference_mode()
    def compute_logits(self, states: Tensor) -> Tensor:
        """Return the float32 logits for the final ``states``."""
        return self._head(states).float()  # type: ignore[no-any-return]

    def _build_packing(
        self,
        cells: NDArray[Any],
        visibility: NDArray[np.bool_],
        kv_cache: KeyValueCache | None,
        cache_indices: NDArray[Any],
    ) -> Packing:
        grid = np.zeros(visibility.shape[:2], dtype=np.int64)
        grid.flat[cells] = np.arange(len(cells))
        # A finite value, so that a padding row does not produce NaN.
        mask = self._to_tensor(np.where(visibility, 0, -1e30).astype(np.float32)).to(self._dtype)
        return Packing(
            self._prefix,
            self._to_tensor(grid),
            self._to_tensor(cells),
            mask,
            kv_cache,
            self._to_tensor(cache_indices),
        )

    def _to_tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    @torch.inference_mode()
    def _run_forward_pass(
        self, tokens: list[int], depths: list[int], packing: Packing, layers: list[int], rows: list[int]
    ) -> dict[int, Tensor]:
        modules = {
            layer: self._base_model.norm if layer == -1 else self._base_model.layers[layer - 1]
            for layer in layers
        }

        def scatter_rows(_module: Any, _inputs: Any, output: Tensor) -> Tensor:
            return output.new_zeros(1, len(tokens), output.shape[-1]).index_copy_(
                1, self._to_tensor(rows), output
            )

        # No other token depends on the last feed-forward block's output, so only ``rows`` pass through it.
        last_mlp = self._base_model.layers[-1 if -1 in layers else max(layers) - 1].mlp
        with (
            last_mlp.register_forward_pre_hook(lambda _, inputs: inputs[0][:, rows]),
            last_mlp.register_forward_hook(scatter_rows),
            capture_layer_outputs(modules, lambda output: output[0, rows]) as states,
        ):
            positions = self._to_tensor([depths]) + len(self._prefix_tokens)
            self._base_model(
                input_ids=self._to_tensor([tokens]), position_ids=positions, use_cache=False, packing=packing
            )
        return states
