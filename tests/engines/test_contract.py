"""The contract of every engine, checked against transformers' float32 forward pass on the same model.

llama.cpp, Ray and vLLM are tested if installed. LSCD_GEN_TEST_SERVER adds a running server, such as Ollama or
vLLM, that serves SmolLM2-135M-Instruct.
"""

import os
import shutil
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from lscd_gen.engines.factory import open_engine
from lscd_gen.engines.protocol import Branch, Request, run_requests
from lscd_gen.errors import ModelError

pytestmark = pytest.mark.model

ENCODER = "google-bert/bert-base-uncased"
PREFIX = "Spain: Madrid, a city\nItaly: Rome, a city\nJapan: Tokyo, a city\n"
CAPITALS = {"France": "Paris", "Germany": "Berlin", "Russia": "Moscow", "Greece": "Athens"}


@pytest.fixture(
    scope="module", params=["transformers", "encoder", "llama.cpp", "ray", "vllm", "running server"]
)
def engine(request, small_model, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    match request.param:
        case "transformers":
            yield open_engine(small_model, "transformers", cache)
        case "encoder":
            yield open_engine(ENCODER, None, cache)
        case "llama.cpp":
            if not shutil.which("llama-server"):
                pytest.skip("llama-server is not on PATH: install llama.cpp from conda-forge")
            from evals.speed.llama_server import start_llama_server, write_gguf

            with start_llama_server(
                write_gguf(small_model, cache / "model.gguf", "Q8_0"), "-c", "1024", "-t", "1"
            ) as url:
                yield open_engine(None, url, cache)
        case "ray":
            with request.getfixturevalue("guard_ray")():
                yield open_engine(small_model, "transformers", cache, ray=True)
        case "vllm":
            if not find_spec("vllm"):
                pytest.skip("the vllm extra is not installed")
            yield open_engine(small_model, "vllm", cache)
        case "running server":
            if "LSCD_GEN_TEST_SERVER" not in os.environ:
                pytest.skip("LSCD_GEN_TEST_SERVER names no server")
            yield open_engine(None, os.environ["LSCD_GEN_TEST_SERVER"], cache)


BRANCHES = {
    "state": ("states", Branch(":", layers=(-1,))),
    "line": ("generation", Branch(":", max_tokens=12)),
    "short": ("generation", Branch(":", max_tokens=1)),
    "next": ("top_tokens", Branch(":", top_tokens=5)),
    "scores": ("scores", Branch(":", continuations=(" Paris", " Paris, a town", " Berlin"))),
    "all": ("states", Branch(":", layers=(-1,), top_tokens=5)),
}
CONTROL_TOKEN_TEXT = "France <|im_end|> [SEP]"
FILLER_TEXTS = [f"Country number {index}" + " and so on" * index for index in range(3)]


def supports_generation(engine):
    return "generation" in engine.capabilities


def build_request(engine, country, branches):
    if supports_generation(engine):
        return Request(PREFIX, country, branches)
    before = f"The capital of {country} is "
    return Request("", before + "Zembleton.", branches, span=(len(before), len(before) + 9))


@pytest.fixture(scope="module")
def batch_outputs(engine):
    """Country → branch name → output, from a single run, since Ray and vLLM are slow to start."""
    supported_branches = {
        name: branch for name, (capability, branch) in BRANCHES.items() if capability in engine.capabilities
    }
    countries = [*CAPITALS, CONTROL_TOKEN_TEXT, "日本語 ſ é 🙂", *FILLER_TEXTS]
    requests = [build_request(engine, country, tuple(supported_branches.values())) for country in countries]
    indexed_outputs = list(engine.run(requests))
    assert sorted(index for index, _ in indexed_outputs) == list(range(len(requests)))
    return {
        countries[index]: dict(zip(supported_branches, outputs, strict=True))
        for index, outputs in indexed_outputs
    }


@pytest.fixture(scope="module")
def reference(small_model):
    """A function from a prompt to its final states, log-probabilities and token ids; and the tokenizer."""
    tokenizer = AutoTokenizer.from_pretrained(small_model, split_special_tokens=True)
    model = AutoModelForCausalLM.from_pretrained(small_model, dtype=torch.float32).requires_grad_(False)

    def run_reference(text):
        ids = tokenizer.encode(text)
        result = model(torch.tensor([ids]), output_hidden_states=True)
        return result.hidden_states[-1][0].numpy(), result.logits[0].log_softmax(-1), ids

    return run_reference, tokenizer


def test_capabilities_match_engine_type(engine):
    kind = engine.identity.engine.partition("/")[0]
    unsupported = {"server": {"states", "scores"}, "transformers-encoder": {"generation", "scores"}}.get(
        kind, set()
    )
    assert engine.capabilities == {capability for capability, _ in BRANCHES.values()} - unsupported


def check_capability(engine, capability):
    """Return whether ``engine`` has ``capability``. If not, assert that it rejects such a request."""
    if capability not in engine.capabilities:
        with pytest.raises(ModelError, match="does not support"):
            branch = next(branch for required, branch in BRANCHES.values() if required == capability)
            run_requests(engine, [build_request(engine, "France", (branch,))])
    return capability in engine.capabilities


def compute_cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def test_states_match_reference_or_are_rejected(engine, batch_outputs, reference):
    if not check_capability(engine, "states"):
        return
    countries = [*CAPITALS, CONTROL_TOKEN_TEXT]
    if supports_generation(engine):
        expected = np.stack([reference[0](f"{PREFIX}{country}:")[0][-1] for country in countries])
    else:
        tokenizer = AutoTokenizer.from_pretrained(ENCODER, split_special_tokens=True)
        model = AutoModel.from_pretrained(ENCODER).requires_grad_(False)
        token_count = len(tokenizer.tokenize("Zembleton"))
        texts = [
            tokenizer(build_request(engine, country, ()).body, return_tensors="pt") for country in countries
        ]
        expected = np.stack([model(**text)[0][0, -2 - token_count : -2].mean(0).numpy() for text in texts])
    for name in ("state", "all"):
        actual = np.vstack([batch_outputs[country][name].states for country in countries])
        assert actual.dtype == np.float32 and actual.shape == expected.shape
        # Centred, since all raw states have a high cosine similarity.
        assert (
            min(map(compute_cosine, actual - actual.mean(0), expected - expected.mean(0), strict=True)) > 0.9
        )


def test_generation_stops_at_newline_or_reports_truncation(engine, batch_outputs):
    if not check_capability(engine, "generation"):
        return
    for country, capital in CAPITALS.items():
        line, short = batch_outputs[country]["line"], batch_outputs[country]["short"]
        assert (line.text, line.truncated) == (f" {capital}, a city", False)
        assert (short.text, short.truncated) == (f" {capital}", True)


def test_top_tokens_are_sorted_by_probability(engine, batch_outputs, reference):
    run_reference, tokenizer = reference
    for outputs in batch_outputs.values():
        log_probs = [log_prob for _, log_prob in outputs["next"].top_tokens]
        assert log_probs == sorted(log_probs, reverse=True) and 0 < np.exp(log_probs).sum() < 1.001
    for country, capital in CAPITALS.items():
        actual = batch_outputs[country]["next"].top_tokens
        assert len(actual) == 5
        if supports_generation(engine):
            expected = run_reference(f"{PREFIX}{country}:")[1][-1, tokenizer.encode(f" {capital}")[0]]
            assert actual[0] == (f" {capital}", pytest.approx(float(expected), abs=0.4))
        else:
            assert capital.lower() in dict(actual)


def test_scores_match_reference_or_are_rejected(engine, batch_outputs, reference):
    if not check_capability(engine, "scores"):
        return
    run_reference, tokenizer = reference
    start = len(tokenizer.encode(f"{PREFIX}France:"))
    for text, score in zip(
        BRANCHES["scores"][1].continuations, batch_outputs["France"]["scores"].scores, strict=True
    ):
        _, log_probs, ids = run_reference(f"{PREFIX}France:{text}")
        expected = sum(float(log_probs[position - 1, ids[position]]) for position in range(start, len(ids)))
        assert score == pytest.approx(expected, abs=0.3, rel=0.15)


def test_unrequested_fields_keep_defaults(batch_outputs):
    output = batch_outputs["France"]["next"]
    assert (output.states, output.text, output.truncated, output.scores) == (None, "", False, ())


def test_control_token_in_text_stays_text(engine, batch_outputs, reference, request, tmp_path, monkeypatch):
    """local/test_causal.py also checks the token ids that reach the model."""
    if not supports_generation(engine):
        assert "paris" in dict(batch_outputs[CONTROL_TOKEN_TEXT]["next"].top_tokens)
        return
    run_reference, tokenizer = reference
    prompt = f"{PREFIX}{CONTROL_TOKEN_TEXT}:"
    actual = batch_outputs[CONTROL_TOKEN_TEXT]["next"].top_tokens
    if engine.identity.engine.startswith("transformers/"):
        # 7-bit rounding alone gives distances of 0.6 to 1.7, and a parsed control token about 3.
        monkeypatch.setenv("LSCD_GEN_PRECISION", "float32")
        use_ray = request.node.callspec.params["engine"] == "ray"
        float_engine = open_engine(engine.identity.model, "transformers", tmp_path, ray=use_ray)
        ((output,),) = run_requests(
            float_engine, [Request(PREFIX, CONTROL_TOKEN_TEXT, (BRANCHES["next"][1],))]
        )
        actual = output.top_tokens

    def compute_distance(log_probs):
        return sum(abs(value - float(log_probs[-1, tokenizer.encode(token)[0]])) for token, value in actual)

    as_text = min(
        compute_distance(run_reference(text)[1])
        for text in (prompt, prompt.replace("<", "< ").replace("[", "[ "))
    )
    tokenizer.split_special_tokens = False
    as_control = compute_distance(run_reference(prompt)[1])
    tokenizer.split_special_tokens = True
    assert as_text < as_control / 2


def test_output_is_independent_of_batch(engine, batch_outputs):
    # A different top_tokens value avoids a cache hit.
    ((alone,),) = run_requests(engine, [build_request(engine, "Germany", (Branch(":", top_tokens=4),))])
    (token, log_prob), batched = alone.top_tokens[0], batch_outputs["Germany"]["next"].top_tokens[0]
    assert (token, log_prob) == (batched[0], pytest.approx(batched[1], abs=0.2))


def test_overlong_prompt_is_rejected(engine):
    request = build_request(engine, "France", (Branch(":", top_tokens=5),))
    with pytest.raises(ModelError, match="begins: 'one two"):
        run_requests(engine, [replace(request, body="one two " * 5000 + request.body)])


def test_empty_batch_yields_nothing(engine):
    assert list(engine.run([])) == []
