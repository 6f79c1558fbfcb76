"""The engine for vLLM in this process."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from lscd_gen.engines.hub import ModelFiles
from lscd_gen.engines.local.causal_tokenizer import BranchTokens, CausalTokenizer, count_common_prefix
from lscd_gen.engines.local.loading import open_model_directory
from lscd_gen.engines.local.precision import select_device, select_precision
from lscd_gen.engines.protocol import Branch, Capability, EngineIdentity, IndexedOutputs, Output, Request
from lscd_gen.errors import Argument, ModelError

# Requests per vLLM call. Outputs reach the cache after each call.
_CHUNK_SIZE = 1024
# vLLM starts only if one prompt of the maximum length fits in memory, and our prompts are short.
_MAX_CONTEXT_LENGTH = 4096
_MAX_TOP_TOKENS = 100
# By default vLLM sends usage statistics, and probes the network for its own address.
_ENVIRONMENT_DEFAULTS = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_LOGGING_LEVEL": "ERROR",
}

type _TokenisedBranches = list[tuple[Branch, BranchTokens]]


class VllmEngine:
    """Runs the causal model in ``files`` with vLLM.

    A vLLM instance either pools or generates, so a run requests only states or none; see ``TwoPassEngine``.
    """

    capabilities: frozenset[Capability] = frozenset({"states", "generation", "top_tokens", "scores"})

    def __init__(self, files: ModelFiles) -> None:
        self._files = files
        self._dtype = select_precision(select_device(), quantisable=False).name
        self._context_length = min(_MAX_CONTEXT_LENGTH, files.context_length or _MAX_CONTEXT_LENGTH)
        self._instances: dict[str, Any] = {}
        self.identity = EngineIdentity(files.name, files.revision, f"vllm/{self._dtype}")

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``; see ``Engine.run``."""
        layers = {layer for request in requests for branch in request.branches for layer in branch.layers}
        if layers - {-1}:
            raise ModelError(
                f"Layer {max(layers)} was requested, but vLLM returns only the final state.",
                t"Pass {Argument('engine', 'transformers')}.",
                t"Omit {Argument('profile')}.",
            )
        for start in range(0, len(requests), _CHUNK_SIZE):
            chunk = requests[start : start + _CHUNK_SIZE]
            # Lengths are checked here, since in vLLM one long prompt would abort all the others.
            branches = [
                pair
                for request in chunk
                for pair in zip(request.branches, self._tokenizer.encode_branches(request), strict=True)
            ]
            outputs = iter(self._pool_states(branches) if layers else self._predict_tokens(branches))
            for index, request in enumerate(chunk, start):
                yield index, tuple(next(outputs) for _ in request.branches)

    def _pool_states(self, branches: _TokenisedBranches) -> list[Output]:
        results = self._run_jobs("pooling", [(ids.prompt, {"use_activation": False}) for _, ids in branches])
        return [
            Output(states=result.outputs.data.float().cpu().repeat(len(branch.layers), 1).numpy())
            for (branch, _), result in zip(branches, results, strict=True)
        ]

    def _predict_tokens(self, branches: _TokenisedBranches) -> list[Output]:
        jobs = []
        for branch, ids in branches:
            if branch.max_tokens:
                bias = dict.fromkeys(self._tokenizer.get_banned_token_ids(branch, []), -100) or None
                jobs.append(
                    (ids.prompt, {"max_tokens": branch.max_tokens, "stop": ["\n"], "logit_bias": bias})
                )
            if branch.top_tokens:
                jobs.append(
                    (ids.prompt, {"max_tokens": 1, "logprobs": min(branch.top_tokens, _MAX_TOP_TOKENS)})
                )
        results = iter(self._run_jobs("generate", jobs) if jobs else ())
        return [
            replace(self._build_output(branch, results), scores=scores)
            for (branch, _), scores in zip(branches, self._score_continuations(branches), strict=True)
        ]

    def _score_continuations(self, branches: _TokenisedBranches) -> list[tuple[float, ...]]:
        """Score one token per job, since ``prompt_logprobs`` bypasses the prefix cache."""

        def list_steps(prompt: list[int], sequence: list[int]) -> list[tuple[tuple[int, ...], int]]:
            positions = range(count_common_prefix(prompt, sequence), len(sequence))
            return [(tuple(sequence[:position]), sequence[position]) for position in positions]

        tokens_by_context: dict[tuple[int, ...], set[int]] = defaultdict(set)
        for _, ids in branches:
            for sequence in ids.continuations:
                for context, token in list_steps(ids.prompt, sequence):
                    tokens_by_context[context].add(token)
        jobs = [
            (list(context), {"max_tokens": 1, "logprob_token_ids": sorted(tokens)})
            for context, tokens in tokens_by_context.items()
        ]
        # In a call of their own: vLLM cannot batch logprob_token_ids with top-k requests.
        results = dict(zip(tokens_by_context, self._run_jobs("generate", jobs) if jobs else (), strict=True))
        return [
            tuple(
                sum(
                    results[context].outputs[0].logprobs[0][token].logprob
                    for context, token in list_steps(ids.prompt, sequence)
                )
                for sequence in ids.continuations
            )
            for _, ids in branches
        ]

    def _build_output(self, branch: Branch, results: Iterator[Any]) -> Output:
        """Consume the results of ``branch`` in the order in which its jobs were submitted."""
        generated_ids = next(results).outputs[0].token_ids if branch.max_tokens else []
        log_probs = next(results).outputs[0].logprobs[0] if branch.top_tokens else {}
        top_token_ids = sorted(log_probs, key=lambda token: -log_probs[token].logprob)[: branch.top_tokens]
        return Output(
            text=self._tokenizer.decode_line(generated_ids),
            truncated=bool(generated_ids) and not self._tokenizer.is_line_end(generated_ids[-1]),
            top_tokens=tuple(
                (self._tokenizer.decode_token(token), log_probs[token].logprob) for token in top_token_ids
            ),
        )

    def _run_jobs(self, runner: str, jobs: Sequence[tuple[list[int], Any]]) -> Any:
        model = self._get_instance(runner)
        from vllm import PoolingParams, SamplingParams

        prompts = [{"prompt_token_ids": ids} for ids, _ in jobs]
        try:
            if runner == "pooling":
                return model.encode(
                    prompts,
                    [PoolingParams(**options) for _, options in jobs],
                    pooling_task="embed",
                    use_tqdm=False,
                )
            return model.generate(
                prompts, [SamplingParams(temperature=0, **options) for _, options in jobs], use_tqdm=False
            )
        except Exception as error:
            self._shut_down_instances()
            raise ModelError(
                f"vLLM failed: {error}",
                "Completed outputs are cached: run again to resume.",
                t"Pass {Argument('engine', 'transformers')} to run without vLLM.",
            ) from error

    def _get_instance(self, runner: str) -> Any:
        if runner not in self._instances:
            self._shut_down_instances()
            for name, value in _ENVIRONMENT_DEFAULTS.items():
                os.environ.setdefault(name, value)
            with open_model_directory(self._files) as directory:
                from vllm import LLM

                # vLLM enables prefix caching where it is safe; forcing it corrupts hybrid models' outputs.
                self._instances[runner] = LLM(
                    directory,
                    runner=runner,
                    convert="embed" if runner == "pooling" else "none",
                    dtype=self._dtype,
                    max_model_len=self._context_length,
                    max_logprobs=_MAX_TOP_TOKENS,
                    # The sentence embedder shares the GPU.
                    gpu_memory_utilization=0.8,
                    # Compiling takes longer than most jobs, and would be done for each pass.
                    enforce_eager=True,
                    trust_remote_code=False,
                )
        return self._instances[runner]

    def _shut_down_instances(self) -> None:
        while self._instances:
            self._instances.popitem()[1].llm_engine.engine_core.shutdown()

    @cached_property
    def _tokenizer(self) -> CausalTokenizer:
        with open_model_directory(self._files) as directory:
            # vLLM reserves one more token, even for a state or a score.
            return CausalTokenizer(directory, self._context_length - 1)
