"""Kill runs at random moments, resume each, and compare it with an uninterrupted run.

python -m evals.accuracy.kill_recovery [--model NAME] [--kills N] [--sample N]

Every run starts with an empty cache. A third of the moments are drawn from the saving of the results, which
is too short to be hit otherwise.
"""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import lscd_gen
from lscd_gen.export.tables import write_usages
from lscd_gen.showcase import PERIODS, addresses


def start_analysis(usages, model, directory):
    arguments = [
        "analyse",
        usages,
        "--model",
        model,
        "--cache",
        directory / "cache",
        "--out",
        directory / "out",
    ]
    return subprocess.Popen(
        [sys.executable, "-m", "lscd_gen", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def list_files(directory):
    return {path.relative_to(directory) for path in directory.rglob("*")}


def load_results(directory):
    analysis = lscd_gen.Analysis.load(directory / "out")
    usages = [usage for entry in analysis.values() for usage in entry.usages]
    return [usage.sense for usage in usages], [(usage.definition, usage.typicality) for usage in usages]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--sample", type=int, default=15)
    options, rng = parser.parse_args(), random.Random(0)
    with TemporaryDirectory() as name:
        reference = Path(name, "reference")
        concordance = lscd_gen.usages(addresses(), ["plant", "charge"], PERIODS, sample=options.sample)
        usages, start_time = write_usages(concordance.usages, name), time.monotonic()
        assert start_analysis(usages, options.model, reference).wait(timeout=3600) == 0
        duration, kills = time.monotonic() - start_time, 0
        while kills < options.kills:
            with TemporaryDirectory() as trial:
                directory, start_time = Path(trial), time.monotonic()
                with start_analysis(usages, options.model, directory) as process:
                    if kills % 3 == 2:
                        while process.poll() is None and not (directory / "out").exists():
                            time.sleep(0.001)
                        time.sleep(rng.uniform(0, 0.02))
                    else:
                        time.sleep(rng.uniform(0, duration))
                    process.kill()
                if process.returncode == 0:
                    continue
                kills, moment = kills + 1, time.monotonic() - start_time
                saving = (directory / "out").exists()
                assert start_analysis(usages, options.model, directory).wait(timeout=3600) == 0
                senses, readings = (
                    a == b for a, b in zip(load_results(directory), load_results(reference), strict=True)
                )
                print(
                    f"{kills:2} killed at {moment:4.1f} of {duration:.1f} s{' while saving' * saving}: "
                    f"same senses {senses}, same readings {readings}, "
                    f"extra files {sorted(map(str, list_files(directory) - list_files(reference)))}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
