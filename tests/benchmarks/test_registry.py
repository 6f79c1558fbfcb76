import pytest

from lscd_gen import InputError
from lscd_gen.benchmarks.registry import BENCHMARKS, detect_benchmark


@pytest.mark.parametrize(
    ("name", "files", "target"),
    [
        ("SemEval-2020", ["truth/graded.txt"], ""),
        ("WSsim", ["uses.tsv", "senses.tsv"], ""),
        ("lexsub", ["uses.tsv", "vocab.tsv"], ""),
        ("DWUG", ["data/bank/uses.csv"], ""),
        ("WiC-TSV", ["dev_hypernyms.txt"], ""),
        ("AXOLOTL-24", ["axolotl.dev.fi.tsv"], ""),
        ("AXOLOTL-24", ["axolotl.dev.fi.tsv"], "axolotl.dev.fi.tsv"),
        ("WiC or MCL-WiC", ["dev.data.txt", "dev.gold.txt"], ""),
        ("WiC or MCL-WiC", ["dev.en-en.data", "dev.en-en.gold"], "dev.en-en.data"),
        ("pair table", ["pairs.csv"], "pairs.csv"),
    ],
)
def test_format_is_detected_from_file_names(name, files, target, tmp_path):
    for file in files:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    assert detect_benchmark(tmp_path / target) is BENCHMARKS[name]


def test_wic_data_without_gold_is_rejected(tmp_path):
    (tmp_path / "dev.data.txt").touch()
    with pytest.raises(InputError, match="needs its gold file"):
        detect_benchmark(tmp_path / "dev.data.txt")


def test_missing_path_is_rejected(tmp_path):
    with pytest.raises(InputError, match="no file or directory"):
        detect_benchmark(tmp_path / "missing")
