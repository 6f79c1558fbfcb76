"""Validates an engine object that a user supplies, and its outputs."""

import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lscd_gen.engines.cache import CachedEngine
from lscd_gen.engines.protocol import (
    Branch,
    Capability,
    Engine,
    EngineIdentity,
    IndexedOutputs,
    Output,
    Request,
)
from lscd_gen.engines.wrapper import EngineWrapper
from lscd_gen.errors import Argument, InputError, ModelError

_FEATURE_CAPABILITIES: frozenset[Capability] = frozenset({"states", "generation", "top_tokens"})


def wrap_custom_engine(engine: Any, cache_directory: Path) -> Engine:
    """Add output validation to an engine, and caching if its identity has a revision.

    Args:
        engine: An object that follows ``Engine``. Without a revision, a change to it cannot be detected.
        cache_directory: The directory for cached outputs.

    Returns:
        An engine with the same identity and capabilities.

    Raises:
        InputError: ``engine`` does not follow ``Engine``, or has no capability that yields features.
    """
    if isinstance(engine, type):
        raise InputError(t"{Argument('engine')} must be an instance, not the class {engine.__name__}.")
    if missing := [name for name in ("identity", "capabilities", "run") if not hasattr(engine, name)]:
        raise InputError(
            t"{Argument('engine')} must be 'transformers', 'vllm', a server's URL or an object that follows "
            t"`Engine`, but {reprlib.repr(engine)} lacks {', '.join(missing)}."
        )
    if not isinstance(engine.identity, EngineIdentity):
        raise InputError(
            t"The identity of {Argument('engine')} must be an EngineIdentity, not {engine.identity!r}."
        )
    validated = _ValidatedEngine(engine)
    if not validated.capabilities & _FEATURE_CAPABILITIES:
        raise InputError(
            t"The capabilities of {Argument('engine')} must include one of {sorted(_FEATURE_CAPABILITIES)}, "
            t"but are {engine.capabilities!r}."
        )
    return CachedEngine(validated, cache_directory) if engine.identity.revision else validated


class _ValidatedEngine(EngineWrapper):
    """Raises ModelError for an invalid output before it can reach the cache."""

    @property
    def capabilities(self) -> frozenset[Capability]:
        return frozenset(self._engine.capabilities or ())

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        pending = dict(enumerate(requests))
        for result in self._engine.run(requests):
            match result:
                case (int(index), [*outputs]) if (
                    index in pending
                    and len(outputs) == len(pending[index].branches)
                    and all(isinstance(output, Output) for output in outputs)
                ):
                    branches = pending.pop(index).branches
                    yield index, tuple(map(self._validate_output, branches, outputs, strict=True))
                case _:
                    raise self._build_error(
                        f"yielded {reprlib.repr(result)}; expected each request's index once, "
                        "with one Output per branch"
                    )
        if pending:
            raise self._build_error(f"yielded no output for {len(pending)} of {len(requests)} requests")

    def _validate_output(self, branch: Branch, output: Output) -> Output:
        if not branch.layers:
            return output
        states = np.asarray(() if output.states is None else output.states, np.float32)
        if states.ndim != 2 or len(states) != len(branch.layers) or not states.size:
            raise self._build_error(
                f"returned states of shape {states.shape}; expected ({len(branch.layers)}, dimensions)"
            )
        if not np.isfinite(states).all():
            raise self._build_error("returned states that contain NaN or infinity")
        return replace(output, states=states)

    def _build_error(self, problem: str) -> ModelError:
        return ModelError(f"The engine for {self.identity.model} {problem}.")
