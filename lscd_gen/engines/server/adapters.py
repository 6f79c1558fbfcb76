"""One adapter per server type: how it identifies its weights, and how it completes a prompt."""

import contextlib
from functools import cache
from pathlib import Path
from typing import Any

from lscd_gen.engines.protocol import Branch
from lscd_gen.engines.server.client import RequestRejectedError, ServerClient
from lscd_gen.errors import ModelError

type TopTokens = list[tuple[str, float]]

# A server applies its own defaults to any setting that a request omits.
_GREEDY_SETTINGS = {"temperature": 0, "presence_penalty": 0, "frequency_penalty": 0}
_MAX_CHARACTER_TOKENS = 4
_MAX_SAMPLING_ATTEMPTS = 4


class OpenAIAdapter:
    """Uses only the standard completions API of ``client``, for the served ``model``."""

    name = "openai"
    concurrency = 4

    def __init__(self, client: ServerClient, model: str) -> None:
        self._client, self._model = client, model
        self._max_verified_length = 0

    def describe_weights(self, model_card: dict[str, Any]) -> Any:
        """Return a JSON value that identifies the weights, given the server's ``model_card``."""
        # Two servers may give one name to different models.
        return self._client.url

    def generate_line(self, prompt: str, branch: Branch) -> tuple[str, bool]:
        """Return the line that follows ``prompt``, and whether it reached ``branch.max_tokens``."""
        choice = self._complete_prompt(
            prompt, max_tokens=branch.max_tokens, stop=["\n"], **self._build_sampling_options(branch)
        )
        return choice["text"], choice["finish_reason"] == "length"

    def get_top_tokens(self, prompt: str, count: int, **options: Any) -> TopTokens:
        """Return the ``count`` most probable tokens after ``prompt``. ``options`` extend the payload."""
        log_probs = (
            self._complete_prompt(prompt, max_tokens=1, logprobs=count, **options).get("logprobs") or {}
        )
        if "content" in log_probs:
            return _parse_first_step(log_probs["content"])
        return list((log_probs.get("top_logprobs") or [{}])[0].items())

    def _build_sampling_options(self, branch: Branch) -> dict[str, Any]:
        return {}

    def _complete_prompt(self, prompt: str, **options: Any) -> Any:
        response = self._post_completion(prompt, **options)
        prompt_length = response["usage"]["prompt_tokens"]
        # A truncating server reports no more tokens for a longer prompt. A rejection rules out truncation.
        if prompt_length > self._max_verified_length:
            with contextlib.suppress(RequestRejectedError):
                extended_response = self._post_completion(prompt + " and so on", max_tokens=1)
                if extended_response["usage"]["prompt_tokens"] <= prompt_length:
                    raise ModelError(
                        f"A prompt is too long for the server at {self._client.url}, which truncated it to "
                        f"{prompt_length} tokens.",
                        "Start the server with a longer context.",
                    )
            self._max_verified_length = prompt_length
        return response["choices"][0]

    def _post_completion(self, prompt: str, **options: Any) -> Any:
        payload = {"model": self._model, "prompt": prompt, **_GREEDY_SETTINGS, **options}
        return self._client.request_json("/v1/completions", payload)


class VllmAdapter(OpenAIAdapter):
    """Adds token banning through the server's ``/tokenize`` endpoint."""

    name = "vllm"
    concurrency = 64
    _text_field = "prompt"
    _penalty_field = "repetition_penalty"

    def __init__(self, client: ServerClient, model: str) -> None:
        super().__init__(client, model)
        self._get_token_ids = cache(self._fetch_token_ids)

    def describe_weights(self, model_card: dict[str, Any]) -> Any:
        return _get_path_and_mtime(model_card.get("root"))

    def _build_sampling_options(self, branch: Branch) -> dict[str, Any]:
        # After a colon, so that a word is split as it is in running text.
        word_sequences = [
            self._get_token_ids(f": {word}")[len(self._get_token_ids(":")) :] for word in branch.avoid
        ]
        return {
            "logit_bias": {word_ids[0]: -100 for word_ids in word_sequences if len(word_ids) == 1},
            self._penalty_field: 1,
        }

    def _fetch_token_ids(self, text: str) -> list[int]:
        # A gateway in front of the server may pass on only the standard API.
        with contextlib.suppress(RequestRejectedError):
            payload = {"model": self._model, self._text_field: text}
            return list(self._client.request_json("/tokenize", payload)["tokens"])
        return []


class LlamaCppAdapter(VllmAdapter):
    """Adapts to llama.cpp's field names and slot count."""

    name = "llama.cpp"
    concurrency = 4
    _text_field = "content"
    _penalty_field = "repeat_penalty"

    def describe_weights(self, model_card: dict[str, Any]) -> Any:
        weights = {key: value for key, value in (model_card.get("meta") or {}).items() if key != "n_ctx"}
        with contextlib.suppress(RequestRejectedError):
            settings = self._client.request_json("/props")
            # More requests than slots would evict each other's prompts from the server's cache.
            self.concurrency = settings.get("total_slots") or self.concurrency
            weights["path"] = _get_path_and_mtime(settings.get("model_path"))
        return weights

    def _build_sampling_options(self, branch: Branch) -> dict[str, Any]:
        # These samplers change the most probable token even at temperature 0.
        return super()._build_sampling_options(branch) | {"dry_multiplier": 0, "xtc_probability": 0}

    def get_top_tokens(self, prompt: str, count: int, **options: Any) -> TopTokens:
        # llama.cpp returns no probabilities if the sampled token is a partial character, so a colon is
        # forced. The probabilities are computed before that bias.
        return super().get_top_tokens(
            prompt, count, logit_bias=dict.fromkeys(self._get_token_ids(":")[-1:], 100)
        )


class OllamaAdapter(OpenAIAdapter):
    """Uses the native API: the compatible one adds a chat template, drops probabilities and truncates."""

    name = "ollama"

    def describe_weights(self, model_card: dict[str, Any]) -> Any:
        (entry,) = (
            entry
            for entry in self._client.request_json("/api/tags")["models"]
            if entry["name"] == self._model
        )
        if entry.get("remote_host"):
            raise ModelError(f"Ollama would forward the text to a remote host for {self._model}.")
        return entry["digest"]

    def generate_line(self, prompt: str, branch: Branch) -> tuple[str, bool]:
        response = self._post_generation(prompt, {"num_predict": branch.max_tokens, "stop": ["\n"]})
        return response["response"], response.get("done_reason") == "length"

    def get_top_tokens(self, prompt: str, count: int, **options: Any) -> TopTokens:
        # If the first token is a partial character, Ollama withholds its probabilities until the character
        # is complete, and from 0.30 it omits them. Sampling finds another first token, and the reported
        # probabilities do not depend on the temperature.
        attempts: list[dict[str, Any]] = [{"num_predict": 1}, {"num_predict": _MAX_CHARACTER_TOKENS}]
        attempts += [
            {"num_predict": 1, "temperature": 100, "top_k": 100, "top_p": 1, "min_p": 0, "seed": seed}
            for seed in range(1, _MAX_SAMPLING_ATTEMPTS + 1)
        ]
        for attempt in attempts:
            response = self._post_generation(
                prompt, attempt | {"stop": []}, logprobs=True, top_logprobs=count
            )
            steps = response.get("logprobs") or []
            # The first entry belongs to the first token only if no token's entry is missing.
            if len(steps) == attempt["num_predict"]:
                return _parse_first_step(steps)
        return []

    def _post_generation(self, prompt: str, options: dict[str, Any], **fields: Any) -> Any:
        fields |= {"model": self._model, "prompt": prompt, "raw": True, "stream": False, "truncate": False}
        fields |= {"shift": False, "options": {**_GREEDY_SETTINGS, "repeat_penalty": 1, **options}}
        return self._client.request_json("/api/generate", fields)


_ADAPTERS_BY_OWNER = {"vllm": VllmAdapter, "llamacpp": LlamaCppAdapter}


def create_adapter(client: ServerClient, model_card: dict[str, Any]) -> OpenAIAdapter:
    """Return the adapter for the server behind ``client``, detected from ``model_card`` and its API."""
    if adapter_class := _ADAPTERS_BY_OWNER.get(model_card.get("owned_by", "")):
        return adapter_class(client, model_card["id"])
    with contextlib.suppress(RequestRejectedError):
        if "version" in client.request_json("/api/version"):
            return OllamaAdapter(client, model_card["id"])
    return OpenAIAdapter(client, model_card["id"])


def _get_path_and_mtime(path: str | None) -> tuple[str | None, int]:
    """Return ``path`` and, if it is local, its mtime: new weights often overwrite the old ones."""
    with contextlib.suppress(OSError):
        if path:
            return path, max(
                file.stat().st_mtime_ns for file in [Path(path), *Path(path).glob("*.safetensors")]
            )
    return path, 0


def _parse_first_step(steps: list[Any] | None) -> TopTokens:
    return [(entry["token"], entry["logprob"]) for entry in steps[0]["top_logprobs"]] if steps else []
