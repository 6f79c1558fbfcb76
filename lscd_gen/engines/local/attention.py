"""Attention for many prompts packed into one sequence after a shared prefix.

The model receives a flat token sequence, so its linear layers compute no padding. Only attention regroups the
tokens by prompt. Each token attends to the single copy of the prefix and to its ancestors in its prompt.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from lscd_gen.engines.local.precision import compute_nonnegative_max


class KeyValueCache:
    """Keys and values for ``slot_count`` prompts of up to ``capacity`` tokens each."""

    def __init__(self, buffer: Tensor, slot_count: int) -> None:
        """``buffer`` has the shape (layers, 2, heads, slot_count × capacity, head size)."""
        self.slot_count = slot_count
        self.capacity = buffer.shape[3] // slot_count
        self.layers = {layer: (keys, values) for layer, (keys, values) in enumerate(buffer)}

    def write_entries(self, layer: int, cache_indices: Tensor, keys: Tensor, values: Tensor) -> None:
        """Store the ``keys`` and ``values`` of ``layer`` at ``cache_indices``."""
        self.layers[layer][0].index_copy_(1, cache_indices, keys)
        self.layers[layer][1].index_copy_(1, cache_indices, values)

    @torch.inference_mode()
    def repartition(self, slot_count: int, capacity: int, kept_slots: list[int]) -> None:
        """Split the buffer into ``slot_count`` slots of ``capacity`` tokens, with ``kept_slots`` first."""

        def repartition_tensor(source: Tensor) -> Tensor:
            head_count, _, head_size = source.shape
            kept_entries = source.view(head_count, self.slot_count, self.capacity, head_size)[
                :, kept_slots, :capacity
            ]
            target = source.view(-1)[: head_count * slot_count * capacity * head_size].view(
                head_count, slot_count, capacity, head_size
            )
            target[:, : len(kept_slots)] = kept_entries
            return target.flatten(1, 2)

        self.layers = {
            layer: (repartition_tensor(keys), repartition_tensor(values))
            for layer, (keys, values) in self.layers.items()
        }
        self.slot_count, self.capacity = slot_count, capacity


class PrefixCache:
    """The keys and values of the shared prefix.

    Its first key is subtracted from every key, here and in the prompts. That changes no attention weight and
    makes the first score exactly 0, so a row's maximum score is never negative.
    """

    def __init__(self, kv_cache: KeyValueCache) -> None:
        self.first_keys = {layer: keys[:, :1].clone() for layer, (keys, _) in kv_cache.layers.items()}
        self.layers = {
            layer: (keys - keys[:, :1], values) for layer, (keys, values) in kv_cache.layers.items()
        }


@dataclass
class Packing:
    """The mapping from a flat token sequence to its prompts."""

    prefix: PrefixCache | None
    grid: Tensor
    """(prompts, width): the flat token index of each cell; arbitrary for padding cells."""
    cells: Tensor
    """For each flat token, its cell of the flattened grid."""
    mask: Tensor
    """(prompts, width, keys): 0 where a cell attends to a key, and a large negative value elsewhere."""
    kv_cache: KeyValueCache | None
    cache_indices: Tensor
    """For each flat token, its index in the KV cache."""
    reads_cache: bool = False
    """True to attend to the KV cache, one slot per prompt; False to attend to the grid's tokens."""


def compute_packed_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *_: Any,
    scaling: float,
    packing: Packing,
    **__: Any,
) -> tuple[Tensor, None]:
    """Compute attention for a packed sequence, as a transformers ``AttentionInterface`` function.

    Args:
        module: The attention module, which provides the layer index.
        query: Shape (1, query heads, tokens, head size).
        key: Shape (1, key heads, tokens, head size).
        value: The same shape as ``key``.
        scaling: The factor for attention scores.
        packing: The assignment of tokens to prompts.

    Returns:
        The output, of shape (1, tokens, query heads, head size), and None for the attention weights.
    """
    layer: int = module.layer_idx  # type: ignore[assignment]
    head_count, head_size = key.shape[1], key.shape[-1]
    prompt_count, width = packing.grid.shape
    grid = packing.grid.flatten()

    if packing.prefix is not None:
        key = key - packing.prefix.first_keys[layer]
    if packing.kv_cache is not None:
        packing.kv_cache.write_entries(layer, packing.cache_indices, key[0], value[0])
    if packing.kv_cache is not None and packing.reads_cache:
        keys, values = packing.kv_cache.layers[layer]
    else:
        keys, values = key[0].index_select(1, grid), value[0].index_select(1, grid)
    keys, values = (
        keys.view(head_count, prompt_count, -1, head_size),
        values.view(head_count, prompt_count, -1, head_size),
    )

    # Query heads that share a key head become extra rows, so the keys are never repeated.
    queries = query[0].transpose(0, 1).index_select(0, grid).mul_(scaling)
    queries = (
        queries.view(prompt_count * width, head_count, -1)
        .transpose(0, 1)
        .reshape(head_count, prompt_count, -1, head_size)
    )
    scores = queries @ keys.mT
    scores.view(head_count, prompt_count, width, -1, keys.shape[2]).add_(packing.mask[:, :, None])

    if packing.prefix is None:
        context = scores.softmax(-1) @ values
    else:
        prefix_keys, prefix_values = packing.prefix.layers[layer]
        prefix_scores, prompt_scores = queries.flatten(1, 2) @ prefix_keys.mT, scores.flatten(1, 2)
        # One softmax over both, in place: joining them and calling torch's takes three times as long.
        max_score = torch.maximum(
            compute_nonnegative_max(prefix_scores), compute_nonnegative_max(prompt_scores)
        )
        denominator = prefix_scores.sub_(max_score).exp_().sum(-1, keepdim=True) + prompt_scores.sub_(
            max_score
        ).exp_().sum(-1, keepdim=True)
        context = (scores @ values).flatten(1, 2).add_(prefix_scores @ prefix_values).div_(denominator)

    flat_context = (
        context.view(head_count, prompt_count * width, -1).transpose(0, 1).index_select(0, packing.cells)
    )
    return flat_context.view(1, len(packing.cells), -1, head_size), None
