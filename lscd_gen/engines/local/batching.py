"""Continuous batching: prefills new requests whenever finished generations free their KV cache slots."""

from collections import deque
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from itertools import accumulate, islice

import numpy as np
import torch

from lscd_gen.engines.local.attention import KeyValueCache
from lscd_gen.engines.local.causal_tokenizer import CausalTokenizer
from lscd_gen.engines.local.packed_model import PackedModel
from lscd_gen.engines.local.token_tree import TokenTree
from lscd_gen.engines.protocol import IndexedOutputs, Output


@dataclass(frozen=True)
class BatchLimits:
    """Upper bounds on the size of a batch."""

    max_prefill_tokens: int
    """Tokens in one prefill pass."""
    max_slots: int
    """Requests that generate concurrently."""
    max_cache_bytes: int
    """The size of the KV cache."""

    def halve_limits(self) -> BatchLimits:
        """Return limits of half the size, and at least 1."""
        return BatchLimits(*(max(1, limit // 2) for limit in astuple(self)))


@dataclass
class _Job:
    tree: TokenTree
    outputs: list[Output]
    slot: int
    length: int
    """The number of its tokens in the KV cache."""
    unfinished_count: int = 0


@dataclass
class _Generation:
    job: _Job
    branch_index: int
    lane: int
    """Its index among the generating branches of its job."""
    depth: int
    """The position of its last token after the prefix."""
    tokens: list[int] = field(default_factory=list)


def _get_unique_jobs(generations: list[_Generation]) -> list[_Job]:
    return list({generation.job.slot: generation.job for generation in generations}.values())


class BatchScheduler:
    """Schedules prefill and decode passes for trees that share a prefix.

    Args:
        model: The model, with the prefix set.
        tokenizer: The model's tokenizer.
        trees: One token tree per request; at least one.
        limits: The bounds on batch size and memory.
    """

    def __init__(
        self, model: PackedModel, tokenizer: CausalTokenizer, trees: list[TokenTree], limits: BatchLimits
    ) -> None:
        self._model, self._tokenizer, self._limits = model, tokenizer, limits
        # Sorting by length minimises padding in the attention grid.
        self._waiting = deque(sorted(trees, key=lambda tree: -tree.capacity))
        self._running: list[_Generation] = []
        lane_count = max(sum(branch.max_tokens > 0 for branch in tree.request.branches) for tree in trees)
        capacity = max(tree.capacity for tree in trees)
        slots_that_fit = (
            max(1, limits.max_cache_bytes // (capacity * model.bytes_per_token))
            if lane_count
            else limits.max_slots
        )
        self._free_slots = list(range(min(len(trees), limits.max_slots, slots_that_fit)))
        self._kv_cache = model.allocate_kv_cache(len(self._free_slots), capacity) if lane_count else None
        self._visibility = np.zeros((len(self._free_slots), lane_count, capacity), dtype=bool)

    def run_to_completion(self) -> Iterator[IndexedOutputs]:
        """Yield each request's index and outputs as soon as all its branches have finished."""
        while self._waiting or self._running:
            if self._kv_cache:
                self._compact_cache(self._kv_cache)
            trees = self._take_prefill_batch()
            for job in self._prefill_trees(trees) if trees else self._decode_step():
                if not job.unfinished_count:
                    self._free_slots.append(job.slot)
                    yield job.tree.index, tuple(job.outputs)

    def _compact_cache(self, kv_cache: KeyValueCache) -> None:
        """Repartition ``kv_cache`` as prompts become shorter or fewer, since every step reads all of it."""
        jobs = _get_unique_jobs(self._running)
        capacity = max(tree.capacity for tree in (*(job.tree for job in jobs), *islice(self._waiting, 1)))
        slots_that_fit = kv_cache.slot_count * kv_cache.capacity // capacity
        slot_count = min(len(jobs) + len(self._waiting), self._limits.max_slots, slots_that_fit)
        if capacity > 0.9 * kv_cache.capacity and slot_count > 0.6 * kv_cache.slot_count:
            return
        kept_slots = [job.slot for job in jobs]
        kv_cache.repartition(slot_count, capacity, kept_slots)
        self._visibility = np.pad(
            self._visibility[kept_slots, :, :capacity], [(0, slot_count - len(jobs)), (0, 0), (0, 0)]
        )
        self._free_slots = list(range(len(jobs), slot_count))
        for slot, job in enumerate(jobs):
            job.slot = slot

    def _take_prefill_batch(self) -> list[TokenTree]:
        """Dequeue the next trees to prefill; none if more decoding would free slots for a fuller pass."""
        candidates = [self._waiting[index] for index in range(min(len(self._free_slots), len(self._waiting)))]
        cumulative_lengths = list(accumulate(len(tree.tokens) for tree in candidates))
        if not candidates or (
            self._running
            and cumulative_lengths[-1] < self._limits.max_prefill_tokens // 2
            and len(candidates) < len(self._waiting)
        ):
            return []
        tree_count = sum(length <= self._limits.max_prefill_tokens for length in cumulative_lengths)
        return [self._waiting.popleft() for _ in range(max(1, tree_count))]

    def _prefill_trees(self, trees: list[TokenTree]) -> list[_Job]:
        jobs = [_Job(tree, [], self._free_slots.pop(), len(tree.tokens)) for tree in trees]
        starts = list(accumulate((len(tree.tokens) for tree in trees), initial=0))
        output_rows: dict[int, None] = {}
        logit_rows: dict[int, None] = {}
        layers: set[int] = set()
        for tree, start in zip(trees, starts, strict=False):
            for branch, nodes in zip(tree.request.branches, tree.branch_nodes, strict=True):
                layers.update(branch.layers)
                output_rows[start + nodes.node] = None
                if branch.max_tokens or branch.top_tokens:
                    logit_rows[start + nodes.node] = None
                logit_rows.update({start + node: None for steps in nodes.continuations for node, _ in steps})

        rows = {row: index for index, row in enumerate(logit_rows | output_rows)}
        layers |= {-1} if logit_rows or not layers else set()
        states = self._model.prefill_trees(
            trees, sorted(layers), list(rows), self._kv_cache, [job.slot for job in jobs]
        )
        logits = (
            self._model.compute_logits(states[-1][: len(logit_rows)]) if logit_rows else torch.empty(0, 1)
        )
        log_probs = logits.log_softmax(-1).cpu()
        vectors = {layer: state.float().cpu().numpy() for layer, state in states.items()}

        for job, start in zip(jobs, starts, strict=False):
            for branch, nodes in zip(job.tree.request.branches, job.tree.branch_nodes, strict=True):
                row = rows[start + nodes.node]
                job.outputs.append(
                    Output(
                        states=np.stack([vectors[layer][row] for layer in branch.layers])
                        if branch.layers
                        else None,
                        top_tokens=self._tokenizer.get_top_tokens(log_probs[row], branch.top_tokens)
                        if branch.top_tokens
                        else (),
                        scores=tuple(
                            sum(float(log_probs[rows[start + node], token]) for node, token in steps)
                            for steps in nodes.continuations
                        ),
                    )
                )
            generating_branches = [
                index for index, branch in enumerate(job.tree.request.branches) if branch.max_tokens
            ]
            job.unfinished_count = len(generating_branches)
            for lane, index in enumerate(generating_branches):
                node = job.tree.branch_nodes[index].node
                self._visibility[job.slot, lane] = False
                self._visibility[job.slot, lane, : job.length] = job.tree.compute_visibility()[node]
                generation = _Generation(job, index, lane, job.tree.depths[node])
                self._select_next_tokens([generation], log_probs[[rows[start + node]]])
        return jobs

    def _decode_step(self) -> list[_Job]:
        assert self._kv_cache is not None
        running, self._running = self._running, []
        cells, cache_indices = [], []
        for generation in running:
            job = generation.job
            self._visibility[job.slot, generation.lane, job.length] = True
            cells.append(job.slot * self._visibility.shape[1] + generation.lane)
            cache_indices.append(job.slot * self._kv_cache.capacity + job.length)
            job.length += 1
        last_tokens = [generation.tokens[-1] for generation in running]
        depths = [generation.depth for generation in running]
        states = self._model.decode_step(
            last_tokens, depths, cells, cache_indices, self._visibility, self._kv_cache
        )
        self._select_next_tokens(running, self._model.compute_logits(states))
        return _get_unique_jobs(running)

    @torch.inference_mode()
    def _select_next_tokens(self, generations: list[_Generation], logits: torch.Tensor) -> None:
        banned_indices = [
            row * logits.shape[1] + token
            for row, generation in enumerate(generations)
            for token in self._tokenizer.get_banned_token_ids(
                generation.job.tree.request.branches[generation.branch_index], generation.tokens
            )
        ]
        logits.view(-1)[banned_indices] = -torch.inf
        # NumPy's argmax is many times quicker than torch's on a CPU.
        next_tokens = logits.numpy().argmax(-1) if logits.is_cpu else logits.argmax(-1)
        for generation, token in zip(generations, next_tokens.tolist(), strict=True):
            self._append_token(generation, token)

    def _append_token(self, generation: _Generation, token: int) -> None:
        job, index = generation.job, generation.branch_index
        generation.tokens.append(token)
        generation.depth += 1
        is_finished = self._tokenizer.is_line_end(token)
        if is_finished or len(generation.tokens) == job.tree.request.branches[index].max_tokens:
            text = self._tokenizer.decode_line(generation.tokens)
            job.outputs[index] = replace(job.outputs[index], text=text, truncated=not is_finished)
            job.unfinished_count -= 1
        else:
            self._running.append(generation)
