"""Stops a forward pass once the requested layers have run."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from torch import nn

from lscd_gen.errors import ModelError


class _StopForwardPass(Exception):
    """Raised by a forward hook to skip the remaining layers."""


def get_layer_module(base_model: Any, layer: int) -> nn.Module:
    """Return the module of the 1-based ``layer`` of ``base_model``, or ``base_model`` itself for -1.

    Raises:
        ModelError: The model has no such layer.
    """
    if layer == -1:
        return base_model  # type: ignore[no-any-return]
    layer_count = base_model.config.get_text_config().num_hidden_layers
    for module in base_model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == layer_count and 1 <= layer <= layer_count:
            return module[layer - 1]
    raise ModelError(f"Layer {layer} was requested, but the model has no such layer ({layer_count} layers).")


@contextlib.contextmanager
def capture_layer_outputs[State](
    modules: Mapping[int, nn.Module], extract_state: Callable[[Any], State]
) -> Iterator[dict[int, State]]:
    """Capture the outputs of some modules, and exit the ``with`` block as soon as all have run.

    Args:
        modules: The module to capture for each layer number.
        extract_state: Reduces a module's output to the value to keep.

    Yields:
        A dictionary that the forward pass fills with each layer's extracted state.
    """
    states: dict[int, State] = {}

    def store_state(layer: int, _module: nn.Module, _inputs: Any, output: Any) -> None:
        states[layer] = extract_state(output)
        if len(states) == len(modules):
            raise _StopForwardPass

    with contextlib.ExitStack() as hooks, contextlib.suppress(_StopForwardPass):
        for layer, module in modules.items():
            hooks.enter_context(module.register_forward_hook(partial(store_state, layer)))
        yield states
