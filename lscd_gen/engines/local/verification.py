"""Checks packed attention and integer weights against a model's plain forward pass in float32."""

import logging
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from lscd_gen.engines.local.causal_tokenizer import BranchTokens
from lscd_gen.engines.local.packed_model import PackedModel
from lscd_gen.engines.local.precision import Precision, select_precision
from lscd_gen.engines.local.reference_pass import ForwardResult
from lscd_gen.engines.local.token_tree import build_token_tree
from lscd_gen.engines.local.verdicts import VerdictStore
from lscd_gen.engines.protocol import Request
from lscd_gen.errors import ModelError, get_first_line

logger = logging.getLogger(__name__)

PROBE_TEXT = "On Tuesday the committee met again, and after a long debate it agreed to nothing."

_PROBE_PREFIX_LENGTH = 4
# Far above float32 rounding error, and below the error of bfloat16.
_MAX_RELATIVE_STATE_ERROR = 1e-3
_MAX_LOG_PROB_ERROR = 1e-2
# SmolLM2-135M, RoBERTa and XLM-R give above 0.99 with 7-bit weights, and unrelated weights about 0.
_MIN_QUANTISED_CORRELATION = 0.8


class _Float32Cast(nn.Module):
    def forward(self, weight: Tensor) -> Tensor:
        return weight.float()


def cast_weights_on_access(model: Any) -> None:
    """Make ``model`` compute in float32, holding a float32 copy of only one weight at a time."""
    for module in list(model.modules()):
        for name, weight in list(module.named_parameters(recurse=False)):
            if weight.is_floating_point() and weight.dtype != torch.float32:
                parametrize.register_parametrization(module, name, _Float32Cast(), unsafe=True)


def check_packing(model: Any, tokens: list[int], expected: ForwardResult) -> bool:
    """Return True if packed prefill and decoding reproduce the plain forward pass.

    Args:
        model: A causal model that computes in float32. It is modified, and must be discarded afterwards.
        tokens: The token ids of ``PROBE_TEXT``.
        expected: The plain forward pass over ``tokens``, with layer -1 among its states.
    """
    try:
        actual = _run_packed_probe(PackedModel(model), tokens, list(expected.states))
        log_prob_error = (actual.logits.log_softmax(-1) - expected.logits[-2:].log_softmax(-1)).abs().max()
        return bool(log_prob_error <= _MAX_LOG_PROB_ERROR) and all(
            (actual.states[layer][0] - states[-2]).norm() <= _MAX_RELATIVE_STATE_ERROR * states[-2].norm()
            for layer, states in expected.states.items()
        )
    except Exception as error:
        # A failed allocation says nothing about the architecture, so it must not become a stored verdict.
        if isinstance(error, MemoryError) or "allocate memory" in str(error):
            raise
        logger.info("Packing failed: %s", get_first_line(error))
        return False


def _run_packed_probe(model: PackedModel, tokens: list[int], layers: list[int]) -> ForwardResult:
    """Return the states of the second last of ``tokens``, and the logits of the last two."""
    prefix, body = tokens[:_PROBE_PREFIX_LENGTH], tokens[_PROBE_PREFIX_LENGTH:-1]
    # An unrelated tree and an unrelated branch come first, to expose any state that leaks between prompts.
    unrelated_branch, branch = BranchTokens(prefix + body[:-4:-1], []), BranchTokens(prefix + body, [])
    trees = [
        build_token_tree(index, Request("", "", ()), branches, len(prefix))
        for index, branches in enumerate([[unrelated_branch], [unrelated_branch, branch]])
    ]
    node, length = trees[1].branch_nodes[1].node, len(trees[1].tokens)
    model.set_prefix(prefix)
    kv_cache = model.allocate_kv_cache(2, length + 1)
    states = model.prefill_trees(trees, layers, [len(trees[0].tokens) + node], kv_cache, [0, 1])
    visibility = np.zeros((2, 1, length + 1), dtype=bool)
    visibility[1, 0] = [*trees[1].compute_visibility()[node], True]
    next_state = model.decode_step(tokens[-1:], [len(body)], [1], [2 * length + 1], visibility, kv_cache)
    return ForwardResult(states, model.compute_logits(torch.cat([states[-1], next_state])))


def select_verified_precision(device: str, verdicts: VerdictStore, *, quantisable: bool) -> Precision:
    """Return ``select_precision`` for ``device`` and ``quantisable``, less any that ``verdicts`` rejects."""
    precision = select_precision(device, quantisable=quantisable)
    is_rejected = verdicts.load_verdict(precision.name) is False
    return select_precision(device, quantisable=False) if is_rejected else precision


def verify_quantisation(
    model_name: str, precision: Precision, verdicts: VerdictStore, actual: Tensor, expected: Tensor
) -> None:
    """Compare a quantised model with its float original.

    Args:
        model_name: The model's name, for the error message.
        precision: The integer precision.
        verdicts: Receives the verdict.
        actual: The quantised model's outputs, one row per token.
        expected: The float model's outputs for the same tokens.

    Raises:
        ModelError: The outputs differ. The engine's identity names ``precision``, so it cannot use another.
    """
    actual, expected = (rows.float() - rows.float().mean(-1, keepdim=True) for rows in (actual, expected))
    correlation = float(torch.cosine_similarity(actual, expected, dim=-1).mean())
    agrees = correlation >= _MIN_QUANTISED_CORRELATION
    logger.info("Correlation of %s with float32 outputs: %.3f", precision.name, correlation)
    verdicts.save_verdict(precision.name, agrees)
    if not agrees:
        raise ModelError(
            f"{model_name} is inaccurate in precision {precision.name}: the correlation with its float32 "
            f"outputs is {correlation:.2f}, and {_MIN_QUANTISED_CORRELATION} is required.",
            "Run again: the model will use float weights.",
        )
