"""Adapts an engine that cannot return hidden states and predictions in the same run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lscd_gen.engines.protocol import (
    Branch,
    IndexedOutputs,
    Output,
    Request,
)
from lscd_gen.engines.wrapper import EngineWrapper


class TwoPassEngine(EngineWrapper):
    """Requests all hidden states from ``engine`` first, and all other outputs second.

    It wraps the cache, so the first pass is stored even if the second fails.
    """

    def run(self, requests: Sequence[Request]) -> Iterator[IndexedOutputs]:
        """Yield the index and outputs of each of ``requests``; see ``Engine.run``."""
        pooling_requests = [
            replace(
                request,
                branches=tuple(
                    Branch(branch.cue, branch.layers) for branch in request.branches if branch.layers
                ),
            )
            for request in requests
        ]
        prediction_requests = [
            replace(
                request,
                branches=tuple(
                    replace(branch, layers=()) for branch in request.branches if _needs_logits(branch)
                ),
            )
            for request in requests
        ]
        pooled_outputs = dict(self._engine.run(pooling_requests))
        for index, outputs in self._engine.run(prediction_requests):
            states, predictions = iter(pooled_outputs.pop(index)), iter(outputs)
            merged_outputs = (
                replace(
                    next(predictions) if _needs_logits(branch) else Output(),
                    states=next(states).states if branch.layers else None,
                )
                for branch in requests[index].branches
            )
            yield index, tuple(merged_outputs)


def _needs_logits(branch: Branch) -> bool:
    return bool(branch.max_tokens or branch.top_tokens or branch.continuations)
