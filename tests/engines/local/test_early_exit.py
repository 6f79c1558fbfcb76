import pytest
import torch
from torch import nn

from lscd_gen.engines.local.early_exit import capture_layer_outputs

pytestmark = pytest.mark.slow


def test_forward_pass_stops_after_last_captured_layer_and_hooks_are_removed():
    model, final_calls = nn.Sequential(nn.Identity(), nn.ReLU(), nn.Identity()), []
    model[2].register_forward_hook(lambda *_: final_calls.append(True))
    inputs = torch.tensor([-1.0, 2.0])
    with capture_layer_outputs({1: model[0], 2: model[1]}, torch.Tensor.tolist) as states:
        model(inputs)
    assert (states, final_calls) == ({1: [-1, 2], 2: [0, 2]}, [])
    assert model(inputs).tolist() == [0, 2]
