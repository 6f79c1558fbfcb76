"""Measures the CPU path's start-up time, throughput, peak memory and agreement with float32.

    python -m evals.speed.cpu_path start|rate|memory|fidelity [--model M] [--usages N] [--data DATA]

`memory` and `fidelity` need DATA, the benchmark directory.
"""

import argparse
import contextlib
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import lscd_gen
from lscd_gen.config import ENGLISH_MODEL, get_cache_directory
from lscd_gen.showcase import addresses

WORDS = "power,interest,state,force,union,service,right,office,nation,public"


def sample_usages(count: int) -> list[lscd_gen.Usage]:
    usages = lscd_gen.usages(addresses(), WORDS, "1790-2026", language="en", sample=count // 10).usages
    return random.Random(0).sample(usages, len(usages))


@contextlib.contextmanager
def create_empty_cache():
    """Yield a cache directory that has the quantised weights but no outputs."""
    with tempfile.TemporaryDirectory() as cache:
        (get_cache_directory() / "weights").mkdir(parents=True, exist_ok=True)
        Path(cache, "weights").symlink_to(get_cache_directory() / "weights")
        yield cache


class ThroughputMeter:
    """Counts the integer operations of linear layers, and periodically times one large matrix product.

    A shared machine's speed drifts, so the peak rate is sampled throughout the run.
    """

    def __init__(self) -> None:
        import torch

        from lscd_gen.engines.local.int8 import Int8Linear, pack_weight

        weight = pack_weight(torch.randint(-63, 63, (8192, 2048), dtype=torch.int8))
        inputs = torch.randint(0, 255, (256, 2048), dtype=torch.uint8)
        constants = weight, torch.ones(8192), torch.zeros(8192).long(), None, 1.0, 0, torch.bfloat16
        self._multiply_matrices = lambda: torch.ops.onednn.qlinear_pointwise(
            inputs, 1.0, 128, *constants, "none", [], ""
        )
        forward = Int8Linear.forward

        def count_operations(layer, inputs):
            outputs = forward(layer, inputs)
            self.operations += 2 * inputs.shape[-1] * outputs.numel()
            if time.perf_counter() > self._next_sample_time:
                self._sample_peak_rate()
            return outputs

        Int8Linear.forward = count_operations
        self.reset_counters()

    def reset_counters(self) -> None:
        self.operations, self.sampling_seconds, self.peak_rates, self._next_sample_time = 0, 0.0, [], 0.0

    def _sample_peak_rate(self) -> None:
        seconds = timeit.repeat(self._multiply_matrices, number=1, repeat=8)
        self.peak_rates.append(2 * 256 * 8192 * 2048 / np.mean(seconds[2:]))
        self.sampling_seconds += sum(seconds)
        self._next_sample_time = time.perf_counter() + 1


def measure_startup(options: argparse.Namespace) -> None:
    """Time a new process until its first embedding. The text is unique, to avoid a cache hit."""
    usage = (
        f"lscd_gen.Usage(id='1', word='union', context='The union is strong, {time.time()}', start=4, end=9)"
    )
    annotator = f"lscd_gen.Annotator({options.model!r}, language='en')"
    program = f"import lscd_gen, os; {annotator}.embed([{usage}]); os._exit(0)"
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], check=True, timeout=1800)
    print(f"{time.perf_counter() - start_time:.1f} s to the first usage")


def measure_throughput(options: argparse.Namespace) -> None:
    with create_empty_cache() as cache:
        annotator = lscd_gen.Annotator(options.model, language="en", cache=cache)
        annotator.read(sample_usages(10))
        print(annotator.get_calibrated_model("en").engine.identity.engine)
        usages, meter = sample_usages(options.usages), ThroughputMeter()
        for name, describe in (("vectors", False), ("vectors, substitutes and definitions", True)):
            Path(cache, "outputs.sqlite").unlink()
            meter.reset_counters()
            seconds = (
                timeit.timeit(partial(annotator.read, usages, describe=describe), number=1)
                - meter.sampling_seconds
            )
            peak_rate = np.mean(meter.peak_rates)
            share = meter.operations / seconds / peak_rate
            print(
                f"{name}: {seconds / len(usages):.3f} s a usage, {share:.0%} of {peak_rate / 1e9:.0f} GOP/s"
            )


def measure_memory(options: argparse.Namespace) -> None:
    """Annotate WiC, MCL-WiC, DWUG EN and 1,000 demo usages (9,894 in total) in one call."""
    from lscd_gen.corpus.pairs import read_pairs
    from lscd_gen.engines.local.causal import CausalEngine

    pairs = [read_pairs(options.data / name) for name in ("wic/dev.data.txt", "mcl_wic/dev.en-en.data")]
    usages = [*pairs[0].usages, *pairs[1].usages, *lscd_gen.usages(options.data / "dwug_en").usages]
    usages += sample_usages(1000)
    run = CausalEngine.run

    def run_with_memory_log(engine, requests):
        for count, outputs in enumerate(run(engine, requests), 1):
            if count % 250 == 0:
                print_peak_memory(count)
            yield outputs

    CausalEngine.run = run_with_memory_log
    with create_empty_cache() as cache:
        lscd_gen.Annotator(options.model, language="en", cache=options.cache or cache).read(usages)
    print_peak_memory(len(usages))


def print_peak_memory(count: int) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"peak memory after {count:,} usages: {peak:.2f} GB", flush=True)


def measure_fidelity(options: argparse.Namespace) -> None:
    from scipy.stats import spearmanr

    from lscd_gen.benchmarks.gold import read_dwug

    judged_pairs = [
        ((word.usages[first], word.usages[second]), judgment)
        for word in read_dwug(options.data / "dwug_en").words
        for (first, second), judgment in zip(word.pairs, word.judgments, strict=True)
    ]
    pairs, judgments = zip(*random.Random(0).sample(judged_pairs, options.usages // 2), strict=True)
    similarities = []
    for _ in range(2):
        model = lscd_gen.Annotator(options.model).get_calibrated_model("en")
        vectors = np.array(
            [
                reading.vector
                for reading in model.annotate_usages(
                    [usage for pair in pairs for usage in pair], describe=False
                )
            ]
        )
        similarities.append((vectors[::2] * vectors[1::2]).sum(1))
        print(f"{model.identity.engine}: WiC {spearmanr(similarities[-1], judgments).statistic:.3f}")
        os.environ["LSCD_GEN_PRECISION"] = "float32"
    print(f"correlation of {len(pairs)} pairs' similarities: {np.corrcoef(similarities)[0, 1]:.4f}")


if __name__ == "__main__":
    measures = {
        "start": measure_startup,
        "rate": measure_throughput,
        "memory": measure_memory,
        "fidelity": measure_fidelity,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--model", default=ENGLISH_MODEL)
    parser.add_argument("--usages", type=int, default=200)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--cache", help="a new directory in which `memory` caches its outputs")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
