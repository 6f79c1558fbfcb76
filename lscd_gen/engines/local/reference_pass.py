"""Runs one prompt at a time through transformers' forward pass: slow, but valid for every architecture."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from lscd_gen.engines.local.causal_tokenizer import BranchTokens, CausalTokenizer, count_common_prefix
from lscd_gen.engines.local.early_exit import get_layer_module
from lscd_gen.engines.protocol import Branch, Output


@dataclass(frozen=True)
class ForwardResult:
    """The ``states`` of some layers and the float32 ``logits``, each with one row per token."""

    states: dict[int, torch.Tensor]
    logits: torch.Tensor


@torch.inference_mode()
def run_forward_pass(model: Any, tokens: list[int], layers: Iterable[int] = ()) -> ForwardResult:
    """Return the logits of the causal ``model`` for ``tokens``, and the states of ``layers``."""
    states: dict[int, torch.Tensor] = {}

    def store_states(layer: int, _module: Any, _inputs: Any, output: Any) -> None:
        hidden = output if isinstance(output, torch.Tensor) else output[0]
        states[layer] = hidden.reshape(-1, len(tokens), hidden.shape[-1])[0].clone()

    # Hooks, because in transformers' hidden_states the last layer is replaced by the normalised state.
    with contextlib.ExitStack() as hooks:
        for layer in layers:
            module = get_layer_module(get_text_decoder(model), layer)
            hooks.enter_context(module.register_forward_hook(partial(store_states, layer)))
        logits = model(torch.tensor([tokens], device=model.device)).logits[0].float()
    return ForwardResult(states, logits)


def get_text_decoder(model: Any) -> Any:
    """Return the stack of text layers in the causal ``model``, without its head or other modalities."""
    base_model = model.base_model
    return getattr(base_model, "language_model", None) or getattr(base_model, "decoder", None) or base_model


@torch.inference_mode()
def compute_branch_output(
    model: Any, tokenizer: CausalTokenizer, branch: Branch, ids: BranchTokens
) -> Output:
    """Return the output of ``branch``, whose token ids are ``ids``, from ``model`` and its ``tokenizer``."""
    prompt = torch.tensor([ids.prompt], device=model.device)
    states, generated_ids = None, []
    top_tokens: tuple[tuple[str, float], ...] = ()
    if branch.layers or branch.top_tokens:
        result = run_forward_pass(model, ids.prompt, branch.layers)
        if branch.layers:
            states = torch.stack([result.states[layer][-1] for layer in branch.layers]).float().cpu().numpy()
        top_tokens = tokenizer.get_top_tokens(result.logits[-1].log_softmax(-1), branch.top_tokens)
    if branch.max_tokens:
        generated_ids = _generate_tokens(model, tokenizer, branch, prompt)
    return Output(
        states=states,
        text=tokenizer.decode_line(generated_ids),
        truncated=bool(generated_ids) and not tokenizer.is_line_end(generated_ids[-1]),
        top_tokens=top_tokens,
        scores=tuple(
            _score_continuation(model, ids.prompt, continuation_ids) for continuation_ids in ids.continuations
        ),
    )


def _generate_tokens(
    model: Any, tokenizer: CausalTokenizer, branch: Branch, prompt: torch.Tensor
) -> list[int]:
    start = prompt.shape[1]

    def ban_tokens(sequence: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        logits[0, tokenizer.get_banned_token_ids(branch, sequence[0, start:].tolist())] = -torch.inf
        return logits

    def is_finished(sequence: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        return sequence.new_tensor([tokenizer.is_line_end(int(sequence[0, -1]))]).bool()

    sequence = model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=branch.max_tokens,
        do_sample=False,
        num_beams=1,
        repetition_penalty=1.0,
        no_repeat_ngram_size=0,
        logits_processor=[ban_tokens],
        stopping_criteria=[is_finished],
    )
    return list(sequence[0, start:].tolist())


def _score_continuation(model: Any, prompt: list[int], continuation_ids: list[int]) -> float:
    start = count_common_prefix(prompt, continuation_ids)
    sequence = torch.tensor(continuation_ids, device=model.device)
    log_probs = model(sequence[None]).logits[0, start - 1 : -1].float().log_softmax(-1)
    return float(log_probs.gather(1, sequence[start:, None]).sum())
