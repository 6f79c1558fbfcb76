"""Times `lscd-gen annotate` on a million pairs of usages whose model outputs are cached.

python -m evals.speed.annotation DWUG [--model NAME] [--pairs N]
"""

import argparse
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import lscd_gen

# The first run may have to process every usage on a CPU.
TIMEOUT_SECONDS = 12 * 3600

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dwug")
parser.add_argument("--model")
parser.add_argument("--pairs", type=int, default=1_000_000)
arguments = parser.parse_args()

usage_ids = defaultdict(list)
for usage in lscd_gen.usages(arguments.dwug).usages:
    usage_ids[usage.word].append(usage.id)
rng = random.Random(0)
rows = [(word, *rng.sample(usage_ids[word], 2)) for word in rng.choices(list(usage_ids), k=arguments.pairs)]

with TemporaryDirectory() as directory:
    instances = Path(directory, "instances.csv")
    instances.write_text(
        "".join("\t".join(row) + "\n" for row in [("lemma", "identifier1", "identifier2"), *rows])
    )
    command = [sys.executable, "-m", "lscd_gen", "annotate", arguments.dwug, instances, "--no-describe"]
    command += ["--out", directory, *(["--model", arguments.model] if arguments.model else [])]
    for run_name in ("First run, which fills the cache", "Second run"):
        start = time.perf_counter()
        subprocess.run(command, check=True, timeout=TIMEOUT_SECONDS)
        print(f"{run_name}: {time.perf_counter() - start:.1f} s")
