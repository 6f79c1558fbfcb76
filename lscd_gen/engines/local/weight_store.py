"""Stores a model's 8-bit weights on disk in oneDNN's memory layout.

Packing takes several seconds per gigabyte, so it is done once. torch cannot serialise a packed tensor, so its
bytes are stored, and later copied into a tensor of the same shape and layout.
"""

import contextlib
import ctypes
import json
import logging
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor, nn

from lscd_gen.engines.local.int8 import (
    HADAMARD_BLOCK_SIZE,
    InputQuantiser,
    Int8Linear,
    pack_weight,
    quantise_weight,
)
from lscd_gen.engines.local.precision import Precision
from lscd_gen.errors import Argument, StorageError
from lscd_gen.progress import track_progress
from lscd_gen.storage.staging import stage_files

logger = logging.getLogger(__name__)

type PackedWeights = dict[str, tuple[Tensor, Tensor]]
"""For each layer's name, its packed integers and each row's scale."""


class QuantisedWeightStore:
    """Starts loading on construction, to overlap with importing transformers; each takes seconds.

    Args:
        precision: An integer precision.
        cache_directory: The cache directory.
        revision: The model's revision, which names the archive.
    """

    def __init__(self, precision: Precision, cache_directory: Path, revision: str) -> None:
        assert precision.weight_limit is not None
        self._weight_limit, self._dtype = precision.weight_limit, precision.dtype
        self._archive_path = cache_directory / "weights" / f"{revision}-{self._weight_limit}.zip"
        executor = ThreadPoolExecutor(1)
        self._stored_weights = executor.submit(_load_weights, self._archive_path)
        executor.shutdown(wait=False)

    def replace_linear_layers(self, model: Any) -> None:
        """Replace the linear layers of ``model`` by ``Int8Linear``; convert weights on a cache miss."""
        layers = {
            name: layer
            for name, layer in model.named_modules()
            if isinstance(layer, nn.Linear) and layer.in_features % HADAMARD_BLOCK_SIZE == 0
        }
        weights = self._stored_weights.result()
        is_cached = weights.keys() == layers.keys()
        logger.info("Quantised weights %s: cache %s", self._archive_path, "hit" if is_cached else "miss")
        if not is_cached:
            weights = _convert_weights(
                layers, self._weight_limit, Path(model.name_or_path), self._archive_path
            )
        quantiser = InputQuantiser(self._dtype)
        for name, layer in layers.items():
            model.set_submodule(name, Int8Linear(*weights[name], layer.bias, quantiser))


def _load_weights(file: Path) -> PackedWeights:
    """Return the stored weights; empty if the archive is missing, corrupt or has a different layout."""
    try:
        with zipfile.ZipFile(file) as archive, ThreadPoolExecutor(2) as executor:
            shapes, stored_layout = json.loads(archive.read("index"))
            templates, current_layout = _build_templates(shapes.values())

            def read_layer(name: str) -> tuple[Tensor, Tensor]:
                packed = templates[tuple(shapes[name])].clone()
                np.copyto(_view_bytes(packed), np.frombuffer(archive.read(name), np.int8))
                return packed, torch.tensor(np.frombuffer(archive.read(f"{name}.scales"), np.float32))

            return (
                dict(zip(shapes, executor.map(read_layer, shapes), strict=True))
                if stored_layout == current_layout
                else {}
            )
    except OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile:
        return {}


def _convert_weights(
    layers: dict[str, nn.Linear], weight_limit: int, directory: Path, file: Path
) -> PackedWeights:
    weights = {}
    with _stage_archive(file) as archive:
        shapes = {name: layer.weight.shape for name, layer in layers.items()}
        archive.writestr("index", json.dumps([shapes, _build_templates(shapes.values())[1]]))
        for name, layer in track_progress(layers.items(), "Converting weights (once)", len(layers), "layer"):
            # In slices, so that no float32 copy of the vocabulary's matrix is ever held.
            parts = [
                quantise_weight(rows, weight_limit)
                for rows in _read_float_weight(name, layer, directory).split(512)
            ]
            quantised, scales = map(torch.cat, zip(*parts, strict=True))
            weights[name] = pack_weight(quantised), scales
            archive.writestr(name, _view_bytes(weights[name][0]).data)
            archive.writestr(f"{name}.scales", scales.numpy().tobytes())
    return weights


def _build_templates(shapes: Iterable[Sequence[int]]) -> tuple[dict[tuple[int, ...], Tensor], int]:
    """Return a fixed pattern packed in each shape, and a checksum that identifies this CPU's layout."""
    pattern = np.tile(np.arange(-125, 126, dtype=np.int8), 4096)
    templates = {
        shape: pack_weight(torch.from_numpy(np.resize(pattern, shape))) for shape in set(map(tuple, shapes))
    }
    return templates, sum(zlib.crc32(_view_bytes(template).data) for template in templates.values())


def _view_bytes(packed: Tensor) -> NDArray[np.int8]:
    """Return a view of the bytes of ``packed``, valid only during the tensor's lifetime."""
    array_type = ctypes.c_int8 * torch.ops.mkldnn._nbytes(packed)
    return np.ctypeslib.as_array(array_type.from_address(torch.ops.mkldnn.data_ptr(packed)))


def _read_float_weight(name: str, layer: nn.Linear, directory: Path) -> Tensor:
    """Read a weight from its file. The model's memory map would keep all float weights resident."""
    for path in directory.glob("model*.safetensors"):
        with safe_open(path, "pt") as file:
            if f"{name}.weight" in file.keys():  # noqa: SIM118 (not a dictionary)
                return torch.as_tensor(file.get_tensor(f"{name}.weight"))
    return layer.weight.detach()


@contextlib.contextmanager
def _stage_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Yield an archive that atomically replaces ``path`` when the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Concurrent runs would share one staging directory.
        with (
            FileLock(path.with_suffix(".lock")),
            stage_files(path.parent, [path.name]) as staged_paths,
            zipfile.ZipFile(staged_paths[path.name], "w") as archive,
        ):
            yield archive
    except OSError as error:
        raise StorageError(
            f"Could not save the converted weights in {path.parent}: {error.strerror}.",
            "Free disk space.",
            t"Set {Argument('cache')} to use a different directory.",
        ) from error
