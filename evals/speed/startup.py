"""How long `import lscd_gen` and `lscd-gen --help` take.

python -m evals.speed.startup
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

COMMANDS = {
    "python alone": [sys.executable, "-c", ""],
    "import lscd_gen": [sys.executable, "-c", "import lscd_gen"],
    "lscd-gen --help": [Path(sys.executable).with_name("lscd-gen"), "--help"],
}


def time_command(command: list) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=60)
    return time.perf_counter() - start


if __name__ == "__main__":
    for name, command in COMMANDS.items():
        print(f"{name}: {statistics.median(time_command(command) for _ in range(9)):.2f} s, the median of 9")
