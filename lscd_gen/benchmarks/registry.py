"""The table of benchmarks."""

import logging
from pathlib import Path

from lscd_gen.benchmarks.axolotl import AxolotlBenchmark
from lscd_gen.benchmarks.dwug import DwugBenchmark
from lscd_gen.benchmarks.lexsub import LexsubBenchmark
from lscd_gen.benchmarks.pair_table import PairTableBenchmark
from lscd_gen.benchmarks.protocol import Benchmark
from lscd_gen.benchmarks.semeval import SemevalBenchmark
from lscd_gen.benchmarks.wic import WicBenchmark
from lscd_gen.benchmarks.wic_tsv import WicTsvBenchmark
from lscd_gen.benchmarks.wssim import WssimBenchmark
from lscd_gen.errors import InputError

logger = logging.getLogger(__name__)

# The first match is used. WSsim and lexsub precede DWUG because they also have a uses.tsv.
BENCHMARKS: dict[str, Benchmark] = {
    "SemEval-2020": SemevalBenchmark(),
    "WSsim": WssimBenchmark(),
    "lexsub": LexsubBenchmark(),
    "DWUG": DwugBenchmark(),
    "WiC-TSV": WicTsvBenchmark(),
    "AXOLOTL-24": AxolotlBenchmark(),
    "WiC or MCL-WiC": WicBenchmark(),
    "pair table": PairTableBenchmark(),
}


def detect_benchmark(path: Path) -> Benchmark:
    """Identify a data set's format from its file names.

    Args:
        path: A file or directory.

    Returns:
        The first entry of ``BENCHMARKS`` that matches ``path``.

    Raises:
        InputError: If ``path`` does not exist or matches no entry.
    """
    if not path.exists():
        raise InputError(f"There is no file or directory {path}.")
    for name, benchmark in BENCHMARKS.items():
        if benchmark.matches_path(path):
            logger.info("Reading %s in the format: %s", path, name)
            return benchmark
    raise InputError(
        f"{path} matches no known benchmark. The formats are: {', '.join(BENCHMARKS)}.",
        "SemEval-2020 needs its truth/ directory, and WiC or MCL-WiC data needs its gold file beside it.",
    )
