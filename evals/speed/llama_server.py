"""Runs a llama.cpp server for a SmolLM2 model on loopback, for the speed benchmark and the engine tests."""

import contextlib
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import gguf
import httpx
from safetensors.torch import load_file

from lscd_gen.engines.hub import locate_model

STARTUP_TIMEOUT_SECONDS = 600


def write_gguf(model: str, target: Path, number_format: str = "F32") -> Path:
    """Convert ``model`` to the GGUF file ``target``, in ``number_format`` F32, BF16 or Q8_0.

    conda-forge's llama.cpp has no converter.
    """
    files = locate_model(model)
    directory, config = Path(files.download_files()), files.config
    heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(
        gguf.LlamaFileType["ALL_F32" if number_format == "F32" else f"MOSTLY_{number_format}"]
    )
    _add_vocabulary(writer, json.loads((directory / "tokenizer.json").read_bytes()), config["eos_token_id"])

    name_map = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(directory / "model.safetensors").items():
        weights = tensor.float().numpy()
        if head_count := {"q_proj": heads, "k_proj": key_heads}.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, and transformers a head's two halves.
            weights = (
                weights.reshape(head_count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
            )
        quantisation_type = gguf.GGMLQuantizationType[number_format if weights.ndim == 2 else "F32"]
        writer.add_tensor(
            name_map.get_name(name, (".weight",)),
            gguf.quantize(weights, quantisation_type),
            raw_dtype=quantisation_type,
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict, eos_token_id: int) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    control_tokens = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control_tokens else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(eos_token_id)
    writer.add_add_bos_token(False)


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def start_llama_server(weights: Path, *options: str) -> Iterator[str]:
    """Serve ``weights`` with extra command-line ``options``, and yield the URL once the server is ready."""
    port = find_free_port()
    command = [
        "llama-server",
        "-m",
        weights,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--offline",
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
            while not _is_ready(url):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"llama-server was not ready after {STARTUP_TIMEOUT_SECONDS} s")
                if server.poll() is not None:
                    raise RuntimeError(f"{command} ended with status {server.returncode}")
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def _is_ready(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False
