"""Times one peer for ``evals.speed.peers``. The result overwrites the job file.

    python -m evals.speed.peer_runner JOB_FILE

Each peer yields its name, a function from items to texts, and a function that builds warm-up items. An item
is one usage's prompts with their token limits.
"""

import contextlib
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SLOT_COUNT = 8


@contextlib.contextmanager
def open_transformers_peer(directory):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(directory, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(directory, dtype=torch.float32)
    newline_ids = [token for token in range(len(tokenizer)) if "\n" in tokenizer.decode([token])]

    def process_items(items):
        texts = []
        for batch in zip(*items, strict=True):
            inputs = tokenizer([prompt for prompt, _ in batch], padding=True, return_tensors="pt")
            generated_ids = model.generate(
                **inputs, max_new_tokens=batch[0][1], do_sample=False, eos_token_id=newline_ids
            )
            texts += tokenizer.batch_decode(
                generated_ids[:, inputs.input_ids.shape[1] :], skip_special_tokens=True
            )
        return texts

    # There is no prompt cache to fill, so a short prompt suffices as a warm-up.
    yield "transformers generate, float32, a batch for each cue", process_items, lambda _: [[("Text:", 2)]]


@contextlib.contextmanager
def open_llama_peer(weights):
    import httpx

    from evals.speed.llama_server import start_llama_server

    # Importing lscd-gen has just set this.
    del os.environ["GOMP_SPINCOUNT"]
    cores = os.environ["OMP_NUM_THREADS"]
    options = ["-np", str(SLOT_COUNT), "-c", str(512 * SLOT_COUNT), "-t", cores, "--cache-ram", "0"]
    with (
        start_llama_server(Path(weights), *options) as url,
        httpx.Client(trust_env=False, timeout=None) as client,
    ):

        def process_slot(slot, items):
            # One usage's prompts follow each other in one slot, so the second finds the first in its cache.
            common_fields = {"id_slot": slot, "temperature": 0, "stop": ["\n"], "cache_prompt": True}
            payloads = [
                {"prompt": prompt, "n_predict": max_tokens, **common_fields}
                for item in items
                for prompt, max_tokens in item
            ]
            return [client.post(f"{url}/completion", json=payload).json()["content"] for payload in payloads]

        def process_items(items):
            with ThreadPoolExecutor(SLOT_COUNT) as pool:
                slot_results = pool.map(
                    process_slot, range(SLOT_COUNT), [items[slot::SLOT_COUNT] for slot in range(SLOT_COUNT)]
                )
                return [text for slot_texts in slot_results for text in slot_texts]

        name = f"llama.cpp, {Path(weights).stem.rpartition('-')[2]}, {SLOT_COUNT} slots, prompt cache"
        yield name, process_items, lambda item: [[(item[0][0], 1)]] * SLOT_COUNT


@contextlib.contextmanager
def open_vllm_peer(directory):
    os.environ.update(VLLM_NO_USAGE_STATS="1", VLLM_HOST_IP="127.0.0.1", VLLM_CPU_KVCACHE_SPACE="3")
    # A single process, since vLLM would otherwise reserve a core for its scheduler.
    os.environ.update(VLLM_ENABLE_V1_MULTIPROCESSING="0", VLLM_CPU_OMP_THREADS_BIND="nobind")
    import torch
    from vllm import LLM, SamplingParams

    dtype = "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
    # Only whole blocks are cached, and 32 tokens is the smallest block on a CPU.
    model = LLM(
        directory,
        dtype=dtype,
        max_model_len=1024,
        enable_prefix_caching=True,
        block_size=32,
        enforce_eager=True,
    )

    def process_items(items):
        prompts, limits = zip(*(job for item in items for job in item), strict=True)
        settings = [
            SamplingParams(temperature=0, max_tokens=max_tokens, stop=["\n"]) for max_tokens in limits
        ]
        return [result.outputs[0].text for result in model.generate(list(prompts), settings, use_tqdm=False)]

    yield f"vLLM, {dtype}, eager, prefix cache, one batch", process_items, lambda item: [item]


@contextlib.contextmanager
def open_encoder_peer(directory):
    """XLM-R-large's architecture with random weights, which run at the same speed. An item is a text."""
    import torch
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(directory)
    large_config = {
        "hidden_size": 1024,
        "intermediate_size": 4096,
        "num_hidden_layers": 24,
        "num_attention_heads": 16,
    }
    model = AutoModel.from_config(
        AutoConfig.from_pretrained(directory, **large_config), dtype=torch.float32
    ).eval()

    @torch.inference_mode()
    def process_items(texts):
        sorted_texts = sorted(texts, key=lambda text: len(tokenizer.encode(text)))
        for start in range(0, len(sorted_texts), 8):
            model(**tokenizer(sorted_texts[start : start + 8], padding=True, return_tensors="pt"))
        return texts

    yield "encoder of XLM-R-large's shape, float32", process_items, lambda item: [item]


PEERS = {
    "transformers": open_transformers_peer,
    "llama.cpp": open_llama_peer,
    "vllm": open_vllm_peer,
    "encoder": open_encoder_peer,
}


def main(job_path):
    job = json.loads(job_path.read_text())
    *items, warm_up_item = job["items"]
    with PEERS[job["peer"]](job["model"]) as (name, process_items, build_warm_up_items):
        process_items(build_warm_up_items(warm_up_item))
        start = time.perf_counter()
        texts = process_items(items)
        seconds = (time.perf_counter() - start) / len(items)
    job_path.write_text(
        json.dumps({"name": name, "count": len(items), "seconds": seconds, "example": texts[0]})
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
