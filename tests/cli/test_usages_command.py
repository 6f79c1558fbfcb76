import csv
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_usages_command_writes_usages_and_prints_summary(tmp_path):
    (tmp_path / "a.csv").write_text("Printed;Words\n1851;A plant grew.\n1951;Two plants shut.\n;No date.\n")
    options = ["--words", "plant", "--column", "text=Words", "--column", "date=Printed", "--language", "en"]
    command = [sys.executable, "-m", "lscd_gen", "usages", "a.csv", *options, "--out", "out"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True, timeout=120)
    assert "Read 3 documents and used 2. Left out: 1 undated." in process.stdout
    with (tmp_path / "out" / "usages.csv").open(encoding="utf-8-sig") as file:
        forms = [row["context"][int(row["start"]) : int(row["end"])] for row in csv.DictReader(file)]
    assert forms == ["plant", "plants"]
