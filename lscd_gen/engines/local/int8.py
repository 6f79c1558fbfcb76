"""Linear layers in 8-bit integers, for x86 processors.

Language models have a few activations hundreds of times larger than the rest, which would use up the whole
8-bit range. Rotating inputs and weights alike by a Hadamard matrix spreads them out and leaves the product as
it was. Each token has its own scale, so no token's result depends on the others in its batch.
"""

import math

import torch
from torch import Tensor, nn

from lscd_gen.engines.local.precision import compute_nonnegative_max

HADAMARD_BLOCK_SIZE = 64
_ZERO_POINT = 128


def _build_hadamard_matrix() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < HADAMARD_BLOCK_SIZE:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / math.sqrt(HADAMARD_BLOCK_SIZE)


class InputQuantiser:
    """Quantises activations of type ``dtype``.

    The last result is cached, since the query, key and value projections receive the same input.
    """

    def __init__(self, dtype: torch.dtype) -> None:
        self._rotation = _build_hadamard_matrix().to(dtype)
        self._cached: tuple[Tensor, Tensor, Tensor] | None = None

    def __call__(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Return ``inputs`` rotated and quantised to uint8, and each token's scale."""
        if self._cached is None or self._cached[0] is not inputs:
            rotated = (inputs.reshape(-1, HADAMARD_BLOCK_SIZE) @ self._rotation).view(-1, inputs.shape[-1])
            # Not 127: the factor is itself rounded, and 128 would wrap around.
            factor = 126 / compute_nonnegative_max(rotated.abs()).clamp_min_(1e-6)
            signed = rotated.mul_(factor).round_().to(torch.int8)
            self._cached = inputs, signed.view(torch.uint8).bitwise_xor_(_ZERO_POINT), factor.reciprocal_()
        return self._cached[1:]


class Int8Linear(nn.Module):
    """A replacement for ``nn.Linear`` with integer weights.

    Args:
        packed_weight: The result of ``pack_weight``.
        scales: The scale of each weight row.
        bias: The float bias, if any.
        quantiser: The input quantiser that the model's layers share.
    """

    def __init__(
        self, packed_weight: Tensor, scales: Tensor, bias: Tensor | None, quantiser: InputQuantiser
    ) -> None:
        super().__init__()
        self._packed_weight = packed_weight
        self._scales = scales
        self._zero_points = torch.zeros(len(scales), dtype=torch.int64)
        self._bias = None if bias is None else bias.clone()
        self._quantiser = quantiser

    def forward(self, inputs: Tensor) -> Tensor:
        """Return the layer's output for ``inputs``, in the same dtype."""
        quantised, token_scales = self._quantiser(inputs)
        # The inputs must be unsigned: with signed ones oneDNN takes a path thousands of times slower.
        weights = self._packed_weight, self._scales, self._zero_points
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            quantised, 1.0, _ZERO_POINT, *weights, None, 1.0, 0, inputs.dtype, "none", [], ""
        )
        outputs.mul_(token_scales)
        if self._bias is not None:
            outputs.add_(self._bias.to(outputs.dtype))
        return outputs.view(*inputs.shape[:-1], -1)


def quantise_weight(weight: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Return ``weight`` rotated and rounded to integers in [-limit, limit], and each row's scale."""
    rotated = (weight.float().reshape(-1, HADAMARD_BLOCK_SIZE) @ _build_hadamard_matrix()).view(weight.shape)
    scales = rotated.abs().amax(1).clamp_min(1e-12) / limit
    return rotated.div_(scales[:, None]).round_().to(torch.int8), scales


def pack_weight(quantised: Tensor) -> Tensor:
    """Return the int8 matrix ``quantised`` in oneDNN's memory layout."""
    packed_weight: Tensor = torch.ops.onednn.qlinear_prepack(quantised, [256, quantised.shape[1]])
    return packed_weight
