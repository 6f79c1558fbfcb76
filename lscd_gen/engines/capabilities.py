"""Validates requests against an engine's capabilities."""

from collections.abc import Sequence

from lscd_gen.engines.protocol import Capability, Engine, Request
from lscd_gen.errors import Argument, ModelError

_BRANCH_FIELDS: dict[Capability, tuple[str, str]] = {
    "states": ("layers", "hidden states"),
    "generation": ("max_tokens", "text generation"),
    "top_tokens": ("top_tokens", "next-token probabilities"),
    "scores": ("continuations", "continuation scores"),
}


def require_capabilities(engine: Engine, requests: Sequence[Request]) -> None:
    """Raise ``ModelError`` if any of ``requests`` needs a capability that ``engine`` lacks."""
    for capability, (field, description) in _BRANCH_FIELDS.items():
        is_requested = any(getattr(branch, field) for request in requests for branch in request.branches)
        if is_requested and capability not in engine.capabilities:
            raise ModelError(
                f"{engine.identity.model} on {engine.identity.engine} does not support {description}.",
                t"Choose a different {Argument('model')}.",
                t"Choose a different {Argument('engine')}.",
                t"Omit {Argument('profile')} if it was fitted with a different engine.",
            )
