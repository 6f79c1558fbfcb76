"""The engine for OpenAI-compatible servers. Each branch is one plain prompt."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from lscd_gen.engines.capabilities import require_capabilities
from lscd_gen.engines.protocol import Branch, Capability, EngineIdentity, IndexedOutputs, Output, Request
from lscd_gen.engines.server.adapters import create_adapter
from lscd_gen.engines.server.client import RequestRejectedError, ServerClient, call_with_retries
from lscd_gen.engines.server.fingerprint import (
    are_probes_equal,
    has_probabilities,
    probe_model,
    resolve_fingerprint,
)
from lscd_gen.errors import Argument, ModelError

_MAX_TOP_TOKENS = 20
# Part of the cache key. Increment it when a change to the sampling options changes a server's outputs.
_REQUEST_VERSION = 2
# Wide, because a false positive aborts the run, and GPU rounding varies with load.
_RECHECK_TOLERANCE = 0.06
# Servers parse control tokens in any prompt and do not list them, so a space is inserted after the opening
# bracket of anything that resembles one: <|im_end|>, </s>, [INST], [control_8].
_CONTROL_TOKEN_START_PATTERN = re.compile(
    r"<(?=[^\s<>]+>)|\[(?=[^\s\[\]]{0,40}(?:[A-Z]{2}|_)[^\s\[\]]{0,40}\])"
)


class ServerEngine:
    """Runs a model on an HTTP server.

    Args:
        url: The server's URL.
        model: The name of a served model, or None if the server has exactly one.
        cache_directory: The directory that stores model fingerprints.
    """

    def __init__(self, url: str, model: str | None, cache_directory: Path) -> None:
        self._client = ServerClient(url)
        with self._translate_schema_errors():
            model_card = self._fetch_model_card(model)
            self._adapter = create_adapter(self._client, model_card)
            self._description = self._adapter.describe_weights(model_card)
            self._probe = call_with_retries(lambda: probe_model(self._adapter), lambda: None)
        weights = json.dumps(
            [_REQUEST_VERSION, self._description, resolve_fingerprint(self._probe, cache_directory)],
            sort_keys=True,
        )
        revision = hashlib.sha256(weights.encode()).hexdigest()[:16]
        self.identity = EngineIdentity(model_card["id"], revision, f"server/{self._adapter.name}")
        self.capabilities: frozenset[Capability] = frozenset(
            {"generation", "top_tokens"} if has_probabilities(self._probe) else {"generation"}
        )

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``; see ``Engine.run``."""
        require_capabilities(self, requests)

        def run_request(index: int) -> IndexedOutputs:
            # Sequentially, so that later branches find the request's body in the server's prefix cache.
            return index, tuple(
                self._run_branch(requests[index], branch) for branch in requests[index].branches
            )

        with self._translate_schema_errors():
            call_with_retries(self._verify_model_unchanged, lambda: None)
            # Unlike ThreadPoolExecutor's threads, these do not block exit after an interrupt.
            with ThreadPool(self._adapter.concurrency) as pool:
                yield from pool.imap_unordered(run_request, range(len(requests)))

    def _run_branch(self, request: Request, branch: Branch) -> Output:
        prompt = _CONTROL_TOKEN_START_PATTERN.sub(r"\g<0> ", request.prefix + request.body + branch.cue)

        def request_output() -> Output:
            text, truncated = (
                self._adapter.generate_line(prompt, branch) if branch.max_tokens else ("", False)
            )
            top_tokens = self._fetch_top_tokens(prompt, branch.top_tokens) if branch.top_tokens else ()
            return Output(text=text.partition("\n")[0], truncated=truncated, top_tokens=top_tokens)

        try:
            return call_with_retries(request_output, self._verify_model_unchanged)
        except RequestRejectedError as error:
            raise ModelError(t"{error} The prompt's text begins: {request.body[:60]!r}") from None

    def _fetch_top_tokens(self, prompt: str, count: int) -> tuple[tuple[str, float], ...]:
        candidates = self._adapter.get_top_tokens(prompt, min(count, _MAX_TOP_TOKENS))
        # JSON has null for the logarithm of 0. A server lists nothing where the text is about to end.
        finite_candidates = [pair for pair in candidates if pair[1] is not None] or [("", 0.0)]
        return tuple(sorted(finite_candidates, key=lambda pair: -pair[1])[:count])

    def _verify_model_unchanged(self) -> None:
        """Raise if the server's model has changed, so that its outputs are not cached under this identity."""
        description = self._adapter.describe_weights(self._fetch_model_card(self.identity.model))
        if description != self._description or not are_probes_equal(
            probe_model(self._adapter), self._probe, _RECHECK_TOLERANCE
        ):
            raise ModelError(
                f"The model at {self._client.url} has changed.", "Run again to use the new model."
            )

    def _fetch_model_card(self, model: str | None) -> dict[str, Any]:
        model_cards = self._client.request_json("/v1/models")["data"] or []
        matching_cards = [
            model_card
            for model_card in model_cards
            if model is None or model_card["id"] in (model, f"{model}:latest")
        ]
        if len(matching_cards) != 1:
            names = ", ".join(model_card["id"] for model_card in model_cards)
            raise ModelError(
                f"The server at {self._client.url} has {names or 'no model'}"
                + (f", and not {model}." if model else "."),
                t"Select one with {Argument('model')}." if model_cards else "Load a model first.",
            )
        return dict(matching_cards[0])

    @contextlib.contextmanager
    def _translate_schema_errors(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"{self._client.url} returned a response that is not OpenAI-compatible ({error!r})."
            ) from error
