"""Seconds per usage for lscd-gen and its peers, on the same usages, prompts and token limits.

    python -m evals.speed.peers DIRECTORY --vllm-python PYTHON

DIRECTORY stores the GGUF weights; --prepare only writes those. llama-server must be installed. PYTHON is the
interpreter of an environment with a CPU build of vLLM. Each peer is timed after loading and one warm-up.
Slower peers process a random subset of the usages, and no peer computes a vector in addition to the two
texts. Vector-only speed is compared for the first model.
"""

import argparse
import json
import os
import platform
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch

import lscd_gen
from evals.speed.cpu_path import create_empty_cache
from evals.speed.llama_server import write_gguf
from lscd_gen.annotation.context_window import extract_window
from lscd_gen.engines.hub import locate_model
from lscd_gen.engines.protocol import Output
from lscd_gen.showcase import PERIODS, WORDS, addresses

SAMPLE_SIZE = 20
# Usages per peer: enough to fill its batches within an acceptable run time.
USAGE_COUNTS = {"transformers": 4, "llama.cpp": 16, "vllm": 32, "encoder": 48}
# With bfloat16 instructions, llama.cpp prefills faster in BF16, and prefill dominates its run time.
GGUF_FORMAT = "BF16" if torch.cpu.get_capabilities().get("avx512_bf16") else "Q8_0"


class RecordingEngine:
    """An engine that records its requests and returns empty outputs."""

    capabilities = frozenset({"generation"})

    def run(self, requests):
        self.requests = requests
        return ((index, (Output(),) * len(request.branches)) for index, request in enumerate(requests))


def collect_prompts(annotator, usages):
    """Return, for each usage, the prompt and token limit of its substitutes and its definition."""
    recorder = RecordingEngine()
    replace(annotator.create_feature_extractor("en"), engine=recorder).extract_features(
        usages, [], describe=True
    )
    return [
        [(request.prefix + request.body + branch.cue, branch.max_tokens) for branch in request.branches]
        for request in recorder.requests
    ]


def time_lscd_gen(model, usages, sample, include_vectors):
    """Return seconds per usage for ``analyse`` and for vectors only, the engine name and the prompts."""
    with create_empty_cache() as cache:
        annotator = lscd_gen.Annotator(model, language="en", engine="transformers", cache=cache)

        def time_per_usage(action):
            Path(cache, "outputs.sqlite").unlink()
            start = time.perf_counter()
            action()
            return (time.perf_counter() - start) / len(usages)

        lscd_gen.analyse(addresses(), ["river"], PERIODS, sample=3, model=annotator)
        analyse_seconds = time_per_usage(
            lambda: lscd_gen.analyse(addresses(), WORDS, PERIODS, sample=sample, model=annotator)
        )
        vector_seconds = time_per_usage(lambda: annotator.embed(usages)) if include_vectors else None
        return (
            analyse_seconds,
            vector_seconds,
            annotator.get_calibrated_model("en").engine.identity.engine,
            collect_prompts(annotator, usages),
        )


def time_peer(peer, model, items, python=sys.executable):
    """Time ``peer`` in a subprocess of the interpreter ``python``."""
    with tempfile.TemporaryDirectory() as directory:
        job_path = Path(directory, "job.json")
        job_path.write_text(json.dumps({"peer": peer, "model": str(Path(model).absolute()), "items": items}))
        # The same thread count as lscd-gen, without its OpenMP spin count.
        environment = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
        del environment["GOMP_SPINCOUNT"]
        command = [python, "-m", "evals.speed.peer_runner", job_path]
        process = subprocess.run(
            command, capture_output=True, cwd=Path(__file__).parents[2], env=environment, timeout=7200
        )
        if process.returncode:
            sys.exit(f"{peer} failed:\n{(process.stdout + process.stderr).decode()[-3000:]}")
        return json.loads(job_path.read_text())


def prepare_gguf(model, directory):
    target = directory / f"{model.rpartition('/')[2]}-{GGUF_FORMAT}.gguf"
    if not target.exists():
        directory.mkdir(parents=True, exist_ok=True)
        write_gguf(model, target.with_suffix(".part"), GGUF_FORMAT).replace(target)
    return target


def describe_processor():
    features = torch.cpu.get_capabilities()
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16", "amx_int8") if features.get(flag)]
    cpuinfo_path = Path("/proc/cpuinfo")
    model_name_match = re.search(
        r"model name\s*: (.*)", cpuinfo_path.read_text() if cpuinfo_path.exists() else ""
    )
    name = model_name_match[1] if model_name_match else platform.processor()
    return f"{name}, {torch.get_num_threads()} threads, {' '.join(flags)}"


def print_row(name, count, seconds, baseline_seconds, note=""):
    print(f"  {name:<52}{count:>5}{seconds:>10.3f}{seconds / baseline_seconds:>8.1f}x  {note}", flush=True)


def compare_peers(model, usages, arguments, include_vectors):
    analyse_seconds, vector_seconds, engine, prompts = time_lscd_gen(
        model, usages, arguments.sample, include_vectors
    )
    print(f"{model:<52}usages   s/usage  speed-up")
    print_row(f"lscd-gen analyse, {engine}", len(usages), analyse_seconds, analyse_seconds)
    directory = locate_model(model).download_files()
    peers = {"transformers": (directory, sys.executable)}
    if shutil.which("llama-server"):
        peers["llama.cpp"] = prepare_gguf(model, arguments.directory), sys.executable
    if arguments.vllm_python:
        peers["vllm"] = directory, arguments.vllm_python
    for peer in ("transformers", "llama.cpp", "vllm"):
        if peer not in peers:
            print(f"  {peer}: not installed, so not run")
        elif peer not in arguments.skip:
            result = time_peer(peer, peers[peer][0], prompts[: USAGE_COUNTS[peer] + 1], peers[peer][1])
            print_row(
                result["name"],
                result["count"],
                result["seconds"],
                analyse_seconds,
                repr(result["example"][:40]),
            )
    if include_vectors:
        print_row("lscd-gen, vectors only", len(usages), vector_seconds, vector_seconds)
        texts = ["".join(extract_window(usage)) for usage in usages[: USAGE_COUNTS["encoder"] + 1]]
        result = time_peer("encoder", locate_model("FacebookAI/xlm-roberta-base").download_files(), texts)
        print_row(result["name"], result["count"], result["seconds"], vector_seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--sizes", nargs="+", default=["360M", "1.7B"], help="of SmolLM2")
    parser.add_argument("--sample", type=int, default=SAMPLE_SIZE, help="usages per word and period")
    parser.add_argument("--vllm-python")
    parser.add_argument("--skip", nargs="+", default=[], choices=USAGE_COUNTS)
    parser.add_argument("--prepare", action="store_true")
    arguments = parser.parse_args()
    models = [f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in arguments.sizes]
    if arguments.prepare:
        for model in models:
            print(prepare_gguf(model, arguments.directory))
        return

    print(describe_processor())
    usages = list(lscd_gen.usages(addresses(), WORDS, PERIODS, language="en", sample=arguments.sample).usages)
    random.Random(0).shuffle(usages)
    for model in models:
        compare_peers(model, usages, arguments, model == models[0] and "encoder" not in arguments.skip)


if __name__ == "__main__":
    main()
