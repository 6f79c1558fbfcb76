"""Loads models through transformers, with its logging suppressed and its errors wrapped."""

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

from lscd_gen.engines.hub import ModelFiles
from lscd_gen.errors import Argument, LscdError, ModelError, get_first_line
from lscd_gen.progress import show_status


@contextlib.contextmanager
def open_model_directory(files: ModelFiles, *required_names: str) -> Iterator[str]:
    """Yield the result of ``files.download_files(*required_names)``; wrap errors in ``ModelError``."""
    directory = files.download_files(*required_names)
    # Importing transformers allocates millions of objects and no garbage; collection would take a second.
    gc_was_enabled = gc.isenabled()
    gc.disable()
    from transformers.utils import logging

    verbosity, progress_bars_enabled = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with show_status(f"Loading {files.name}"):
            yield directory
    except LscdError:
        raise
    except Exception as error:
        cause = get_first_line(error)
        raise ModelError(f"Could not load the model {files.name} from {directory}: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        if gc_was_enabled:
            gc.enable()
        if progress_bars_enabled:
            logging.enable_progress_bar()


def require_float_checkpoint(files: ModelFiles) -> None:
    """Raise ``ModelError`` if the configuration in ``files`` declares quantised weights."""
    # MLX checkpoints use the shorter key.
    if settings := files.text_config.get("quantization_config") or files.text_config.get("quantization"):
        method = settings.get("quant_method") if isinstance(settings, dict) else settings
        raise _create_quantised_checkpoint_error(files.name, method or "unknown method")


def load_pretrained_model(model_class: Any, model_name: str, directory: str, dtype: Any) -> Any:
    """Load a model for inference.

    Args:
        model_class: One of transformers' auto classes.
        model_name: The model's name, for error messages.
        directory: The model's directory.
        dtype: The type of the weights, or ``"auto"`` for the checkpoint's.

    Raises:
        ModelError: Weights are missing, or have quantisation scales that transformers would ignore.
    """
    model, loading_info = model_class.from_pretrained(
        directory, dtype=dtype, trust_remote_code=False, output_loading_info=True
    )
    if scale_names := sorted(name for name in loading_info["unexpected_keys"] if "weight_scale" in name):
        raise _create_quantised_checkpoint_error(model_name, scale_names[0])
    # transformers would initialise missing weights randomly.
    if missing_names := sorted(name for name in loading_info["missing_keys"] if "pooler" not in name):
        raise ModelError(f"The weights of {model_name} are incomplete: {missing_names[0]} is missing.")
    return model.requires_grad_(False).eval()


def _create_quantised_checkpoint_error(model_name: str, evidence: object) -> ModelError:
    return ModelError(
        f"{model_name} is a quantised checkpoint ({evidence}), which the transformers engine cannot run.",
        t"Set {Argument('model')} to the unquantised original.",
        t"Set {Argument('engine')} to vllm or to a server that supports it.",
    )
