"""Local engines on random weights: each model is computed as transformers computes it, or is rejected."""

import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from lscd_gen.engines.hub import locate_model
from lscd_gen.engines.local import causal, weight_store
from lscd_gen.engines.local.causal import CausalEngine
from lscd_gen.engines.local.encoder import EncoderEngine
from lscd_gen.engines.local.packed_model import PackedModel
from lscd_gen.engines.local.precision import PRECISIONS, list_supported_precisions
from lscd_gen.engines.protocol import Branch, Request, run_requests
from lscd_gen.errors import ModelError
from tests.support.tiny_models import TINY_SETTINGS, build_tiny_config, save_tiny_model

pytestmark = pytest.mark.slow

BRANCH = Branch(":", layers=(2, 4, -1), top_tokens=3, max_tokens=2)
REQUESTS = [Request("The thing", body, (BRANCH,)) for body in (" is a fox", " jumps", " that it names" * 40)]
ENCODER_REQUESTS = [Request("", f"the dog {index}", (Branch(layers=(2,)),), (4, 7)) for index in range(6)]
FASTEST_PRECISION = list_supported_precisions("cpu", True)[0]
requires_integer_path = pytest.mark.skipif(
    PRECISIONS[FASTEST_PRECISION].weight_limit is None, reason="this processor has no integer path"
)


@pytest.fixture(autouse=True)
def _use_float32(monkeypatch):
    monkeypatch.setenv("LSCD_GEN_PRECISION", "float32")


@pytest.fixture
def model_directory(tmp_path):
    return tmp_path / "model"


def create_engine(model_directory, engine_class=CausalEngine):
    return engine_class(locate_model(str(model_directory)), model_directory.parent / "cache")


def save_tiny_engine_model(model_directory, engine_class):
    """Save a model for ``engine_class``, and return requests that it supports."""
    if engine_class is CausalEngine:
        save_tiny_model(model_directory, build_tiny_config("llama", initializer_range=0.02))
        return REQUESTS[:2] * 3
    save_tiny_model(
        model_directory, build_tiny_config("bert", initializer_range=0.02), transformers.AutoModel
    )
    return ENCODER_REQUESTS


def assert_matches_transformers(model, model_directory):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_directory)
    for request, (output,) in zip(
        REQUESTS, run_requests(create_engine(model_directory), REQUESTS), strict=True
    ):
        ids = torch.tensor([tokenizer.encode(request.prefix + request.body + BRANCH.cue)])
        result = model(ids, output_hidden_states=True)
        expected_states = [result.hidden_states[layer][0, -1] for layer in (2, -1)]
        np.testing.assert_allclose(output.states[[0, 2]], expected_states, rtol=1e-3, atol=1e-3)
        expected_log_probs = result.logits[0, -1].log_softmax(-1).topk(3).values
        np.testing.assert_allclose([value for _, value in output.top_tokens], expected_log_probs, atol=1e-3)


def read_packing_verdict(model_directory):
    (path,) = model_directory.parent.glob("cache/verdicts/*.packing")
    return path.read_text()


@pytest.mark.parametrize(
    ("architecture", "settings", "expected_verdict"),
    [
        ("smollm3", {}, "agrees"),
        ("gemma3_text", {}, "agrees"),
        ("gemma3_text", {"final_logit_softcapping": 2.0}, "disagrees"),
        ("gemma3_text", {"use_bidirectional_attention": True}, "disagrees"),
        ("granite", {}, "agrees"),
        ("granite", {"logits_scaling": 4.0}, "disagrees"),
        ("mistral", {"sliding_window": 100}, "agrees"),
        ("mistral", {"sliding_window": 4}, "disagrees"),
        ("lfm2", {"layer_types": ["conv", "full_attention"] * 2}, "disagrees"),
        ("gpt2", {}, "disagrees"),
    ],
)
def test_outputs_match_transformers(model_directory, architecture, settings, expected_verdict):
    model = save_tiny_model(model_directory, build_tiny_config(architecture, **settings))
    assert_matches_transformers(model, model_directory)
    assert read_packing_verdict(model_directory) == expected_verdict


def test_bfloat16_checkpoint_is_checked_in_float32(model_directory):
    model = save_tiny_model(model_directory, build_tiny_config("smollm3"), dtype=torch.bfloat16)
    assert_matches_transformers(model, model_directory)
    assert read_packing_verdict(model_directory) == "agrees"


def test_multimodal_model_is_read_through_its_text_layers(model_directory):
    vision_config = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 4,
        "num_attention_heads": 2,
    }
    config = transformers.Gemma3Config(text_config=dict(TINY_SETTINGS), vision_config=vision_config)
    assert_matches_transformers(save_tiny_model(model_directory, config), model_directory)
    for layer in (0, 5):
        with pytest.raises(ModelError, match="has 4 layers"):
            run_requests(create_engine(model_directory), [Request("", "a", (Branch(layers=(layer,)),))])


@pytest.mark.parametrize("is_packable", [True, False])
def test_last_numbered_layer_precedes_final_norm(model_directory, monkeypatch, is_packable):
    model = save_tiny_model(model_directory, build_tiny_config("llama"))
    monkeypatch.setattr(CausalEngine, "_is_packable", is_packable)
    ((output,),) = run_requests(create_engine(model_directory), REQUESTS[:1])
    np.testing.assert_allclose(model.model.norm(torch.tensor(output.states[1])), output.states[2], atol=1e-4)
    assert not np.allclose(output.states[1], output.states[2], atol=0.1)


def test_bidirectional_model_has_no_scores_and_a_new_identity(model_directory):
    save_tiny_model(model_directory, build_tiny_config("gemma3_text", use_bidirectional_attention=True))
    engine = create_engine(model_directory)
    assert engine.identity.engine == "transformers/float32/v2"
    with pytest.raises(ModelError, match="continuation scores"):
        run_requests(engine, [Request("", "a", (Branch(continuations=(" fox",)),))])


def test_check_runs_once_and_identity_loads_no_model(model_directory, monkeypatch):
    monkeypatch.setenv("LSCD_GEN_PRECISION", FASTEST_PRECISION)
    requests = save_tiny_engine_model(model_directory, CausalEngine)
    first_outputs = run_requests(create_engine(model_directory), requests)
    monkeypatch.delattr(causal, "run_forward_pass")
    assert repr(run_requests(create_engine(model_directory), requests)) == repr(first_outputs)
    monkeypatch.delattr(causal, "load_pretrained_model")
    assert create_engine(model_directory).identity.engine == f"transformers/{FASTEST_PRECISION}"


@requires_integer_path
@pytest.mark.parametrize("engine_class", [CausalEngine, EncoderEngine])
def test_inaccurate_quantisation_is_rejected_then_avoided(model_directory, monkeypatch, engine_class):
    monkeypatch.delenv("LSCD_GEN_PRECISION")
    requests = save_tiny_engine_model(model_directory, engine_class)
    monkeypatch.setattr(
        weight_store, "_read_float_weight", lambda _, layer, __: torch.randn_like(layer.weight)
    )
    with pytest.raises(ModelError, match=f"inaccurate in precision {FASTEST_PRECISION}"):
        run_requests(create_engine(model_directory, engine_class), requests)
    engine = create_engine(model_directory, engine_class)
    assert engine.identity.engine.partition("/")[2] in ("float32", "bfloat16")
    assert len(run_requests(engine, requests)) == len(requests)


@pytest.mark.parametrize("engine_class", [CausalEngine, EncoderEngine])
@pytest.mark.parametrize(
    "config",
    [
        {"quantization_config": {"quant_method": "fp8"}},
        {"text_config": {"quantization_config": {"quant_method": "awq"}}},
        {"quantization": {"bits": 4}},
    ],
)
def test_quantised_checkpoint_is_rejected_before_loading(tmp_path, engine_class, config):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="quantised checkpoint"):
        create_engine(tmp_path, engine_class)


@pytest.mark.parametrize(("defect", "message"), [("fp8", "quantised checkpoint"), ("missing", "incomplete")])
def test_defective_weights_are_rejected(model_directory, defect, message):
    save_tiny_model(model_directory, build_tiny_config("llama"))
    path, name = model_directory / "model.safetensors", "model.layers.0.mlp.up_proj.weight"
    weights = {key: value.clone() for key, value in load_file(path).items()}
    weight = weights.pop(name)
    if defect == "fp8":
        weights |= {name: (weight * 100).to(torch.float8_e4m3fn), f"{name}_scale_inv": torch.tensor([0.01])}
    save_file(weights, path, {"format": "pt"})
    with pytest.raises(ModelError, match=message):
        run_requests(create_engine(model_directory), REQUESTS)


@pytest.mark.parametrize(
    ("engine_class", "patched_class", "method_name"),
    [(CausalEngine, PackedModel, "prefill_trees"), (EncoderEngine, EncoderEngine, "_compute_states")],
)
def test_batch_is_halved_when_memory_runs_out(
    model_directory, monkeypatch, engine_class, patched_class, method_name
):
    requests = save_tiny_engine_model(model_directory, engine_class)
    expected = run_requests(create_engine(model_directory, engine_class), requests)
    original_method, max_batch_sizes = getattr(patched_class, method_name), [2]

    def run_with_memory_limit(self, batch, *arguments):
        if len(batch) > max_batch_sizes[-1]:
            raise torch.OutOfMemoryError
        # Less memory remains after the first batch.
        max_batch_sizes.append(1)
        return original_method(self, batch, *arguments)

    monkeypatch.setattr(patched_class, method_name, run_with_memory_limit)
    actual = sorted(create_engine(model_directory, engine_class).run(requests), key=lambda pair: pair[0])
    assert [index for index, _ in actual] == list(range(len(requests)))
    for (_, (output,)), (expected_output,) in zip(actual, expected, strict=True):
        np.testing.assert_allclose(output.states, expected_output.states, atol=1e-4)
        assert output.text == expected_output.text
    max_batch_sizes.append(0)
    with pytest.raises(ModelError, match=r"out of memory .* one prompt"):
        run_requests(create_engine(model_directory, engine_class), requests)
