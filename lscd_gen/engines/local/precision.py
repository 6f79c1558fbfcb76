"""Selects the fastest device and precision that this machine supports."""

import logging
from dataclasses import dataclass

import torch

from lscd_gen.config import load_settings
from lscd_gen.errors import Argument, InputError, ModelError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Precision:
    """A number format for a model's weights and activations."""

    name: str
    dtype: torch.dtype
    """The type of all tensors other than the operands of integer matrix products."""
    weight_limit: int | None = None
    """The largest integer weight; None where weights stay floats."""


PRECISIONS = {
    precision.name: precision
    for precision in (
        Precision("float32", torch.float32),
        Precision("bfloat16", torch.bfloat16),
        Precision("int8-bfloat16", torch.bfloat16, 127),
        Precision("int8-float32", torch.float32, 127),
        # Without VNNI, products are summed in pairs in 16 bits, which full 8-bit weights would overflow.
        Precision("int7-float32", torch.float32, 63),
    )
}


def compute_nonnegative_max(values: torch.Tensor) -> torch.Tensor:
    """Return the maximum of each row of ``values``, or 0 if that is negative.

    Positive floats have the same order as their bit patterns, and integer comparison is much faster.
    """
    bits = values.view({2: torch.int16, 4: torch.int32}[values.dtype.itemsize])
    return bits.amax(-1, keepdim=True).clamp_min_(0).view(values.dtype)


def select_device() -> str:
    """Return ``cuda`` or ``mps`` if available, else ``cpu``."""
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def create_out_of_memory_error(model_name: str, device: str) -> ModelError:
    """Return the error for a single prompt of ``model_name`` that exceeds the memory of ``device``."""
    return ModelError(
        f"{model_name} ran out of memory on {device} with a batch of one prompt.",
        t"Choose a smaller {Argument('model')}.",
    )


def select_precision(device: str, *, quantisable: bool) -> Precision:
    """Return the precision named by ``LSCD_GEN_PRECISION``, or else the fastest supported one.

    Args:
        device: The result of ``select_device``.
        quantisable: Whether the model's linear layers can be replaced by integer ones.

    Raises:
        InputError: The named precision is unsupported.
    """
    supported_names = list_supported_precisions(device, quantisable)
    name = load_settings().precision or supported_names[0]
    if name not in (allowed_names := sorted({*supported_names, "float32", "bfloat16"})):
        raise InputError(
            f"LSCD_GEN_PRECISION is '{name}', but this model on {device} needs {', '.join(allowed_names)}."
        )
    logger.info("Using device %s, precision %s", device, name)
    return PRECISIONS[name]


def list_supported_precisions(device: str, quantisable: bool) -> list[str]:
    """Return the precisions for ``device``, fastest first; integer ones only if ``quantisable``.

    Without hardware support, bfloat16 is five times slower than float32.
    """
    if device == "cuda":
        return ["bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"]
    if device == "mps":
        return ["bfloat16"]
    has_feature = torch.cpu.get_capabilities().get
    quantisable = quantisable and torch.backends.mkldnn.is_available()
    support = {
        "int8-bfloat16": quantisable and has_feature("avx512_vnni") and has_feature("avx512_bf16"),
        "int8-float32": quantisable and (has_feature("avx512_vnni") or has_feature("avx_vnni")),
        "int7-float32": quantisable and has_feature("avx2"),
        "bfloat16": has_feature("avx512_bf16"),
        "float32": True,
    }
    return [name for name, supported in support.items() if supported]
