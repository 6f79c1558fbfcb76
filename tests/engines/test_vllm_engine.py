"""VllmEngine against a mock of the vllm module."""

import os
import sys
from types import SimpleNamespace

import pytest
import torch

from lscd_gen.engines.hub import locate_model
from lscd_gen.engines.local.causal import CausalEngine
from lscd_gen.engines.protocol import Branch, Request, run_requests
from lscd_gen.engines.vllm_engine import VllmEngine
from tests.support.tiny_models import build_tiny_config, save_tiny_model

pytestmark = pytest.mark.slow


def test_scores_use_the_prefix_cache_without_forcing_it(tmp_path, monkeypatch):
    model, batches = save_tiny_model(tmp_path / "model", build_tiny_config("llama")), []

    def generate_result(prompt, parameters):
        log_probs = model(torch.tensor([prompt["prompt_token_ids"]])).logits[0, -1].log_softmax(-1)
        tokens = (
            parameters.get("logprob_token_ids") or log_probs.topk(parameters["logprobs"]).indices.tolist()
        )
        step = {token: SimpleNamespace(logprob=float(log_probs[token])) for token in tokens}
        return SimpleNamespace(outputs=[SimpleNamespace(logprobs=[step])])

    class MockLLM:
        def __init__(self, _, **options):
            assert "enable_prefix_caching" not in options

        def generate(self, prompts, parameters, **_):
            batches.append({name for options in parameters for name in options if "logprob" in name})
            return list(map(generate_result, prompts, parameters, strict=True))

    monkeypatch.setitem(
        sys.modules, "vllm", SimpleNamespace(LLM=MockLLM, SamplingParams=dict, PoolingParams=dict)
    )
    monkeypatch.setattr(os, "environ", os.environ | {"LSCD_GEN_PRECISION": "float32"})
    branch = Branch(":", top_tokens=2, continuations=("a", "b", " a longer text"))
    requests, files = (
        [Request("", body, (branch,)) for body in ("fox", "dog")],
        locate_model(str(tmp_path / "model")),
    )
    for (actual,), (expected,) in zip(
        run_requests(VllmEngine(files), requests),
        run_requests(CausalEngine(files, tmp_path), requests),
        strict=True,
    ):
        assert actual.scores == pytest.approx(expected.scores, abs=1e-3)
        assert dict(actual.top_tokens) == pytest.approx(dict(expected.top_tokens), abs=1e-3)
    assert batches == [{"logprobs"}, {"logprob_token_ids"}]
