"""The payloads that each adapter sends, and how it reads Ollama's probabilities."""

from types import SimpleNamespace

import pytest

from lscd_gen.engines.protocol import Branch
from lscd_gen.engines.server.adapters import OllamaAdapter


def create_ollama_adapter(generate):
    return OllamaAdapter(
        SimpleNamespace(request_json=lambda _, payload: generate(payload["options"])), "tiny"
    )


def build_steps(indices):
    return [{"top_logprobs": [{"token": f"step {index}", "logprob": -1.0}]} for index in indices]


def test_ollama_penalties_are_disabled():
    def generate(options):
        penalties = [options[f"{kind}_penalty"] for kind in ("presence", "frequency", "repeat")]
        return {"response": str(penalties)}

    assert create_ollama_adapter(generate).generate_line("text", Branch(max_tokens=3))[0] == "[0, 0, 1]"


@pytest.mark.parametrize(
    ("omits_partial_steps", "has_whole_character", "expected"),
    [(False, False, [("step 0", -1.0)]), (True, True, [("step 0", -1.0)]), (True, False, [])],
)
def test_ollama_split_character_never_gets_a_later_step(omits_partial_steps, has_whole_character, expected):
    def generate(options):
        if options["num_predict"] > 1:
            return {"logprobs": build_steps(range(int(omits_partial_steps), options["num_predict"]))}
        return {"logprobs": build_steps([0]) if options["temperature"] and has_whole_character else None}

    assert create_ollama_adapter(generate).get_top_tokens("text", 1) == expected
