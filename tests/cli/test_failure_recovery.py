"""The CLI in a subprocess, under signals, concurrent runs and write failures."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

import lscd_gen
from lscd_gen.calibration.profile_store import get_shipped_profile_path
from lscd_gen.engines.hub import locate_model
from lscd_gen.export.tables import write_usages
from lscd_gen.showcase import PERIODS, addresses
from tests.support.analyses import build_three_word_analysis, read_directory_contents

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits"),
]

BLOCK_NETWORK = """
def block_network(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("Used the network:", details, file=sys.stderr)
        raise OSError("no network")
sys.addaudithook(block_network)
"""
LIMIT_FILE_SIZE = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"


def start_cli(*arguments, preamble="", prefix=()):
    program = f"import sys\n{preamble}\nfrom lscd_gen.cli import main\nmain()"
    command = [*prefix, sys.executable, "-B", "-c", program, *map(str, arguments)]
    environment = os.environ | {"TQDM_DISABLE": "1"}
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment
    )


def wait_for_exit(process):
    message = process.communicate(timeout=900)[1].strip()
    return process.returncode, message


def write_sample(directory, sample):
    return write_usages(lscd_gen.usages(addresses(), "charge", PERIODS, sample=sample).usages, directory)


@pytest.mark.model
def test_analyse_resumes_from_cache_after_sigint_and_sigkill(small_model, tmp_path):
    usages, out = write_sample(tmp_path, 40), tmp_path / "out"
    arguments = ["analyse", usages, "--model", small_model, "--cache", tmp_path, "--out", out]

    def read_cache_rows():
        with (
            contextlib.suppress(sqlite3.Error),
            contextlib.closing(sqlite3.connect(tmp_path / "outputs.sqlite")) as database,
        ):
            return dict(database.execute("SELECT key, rowid FROM answers"))
        return {}

    def interrupt_run(signal_number):
        # A shell that starts the tests in the background has them ignore Ctrl-C.
        preamble = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
        row_count, process = len(read_cache_rows()), start_cli(*arguments, preamble=preamble)
        while len(read_cache_rows()) <= row_count and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal_number)
        return wait_for_exit(process)

    status, message = interrupt_run(signal.SIGINT)
    assert (status, message.split(".")[0], message.count("\n")) == (130, "Stopped", 0)
    assert interrupt_run(signal.SIGKILL)[0] == -signal.SIGKILL
    before = read_cache_rows()
    assert not out.exists()
    assert wait_for_exit(start_cli(*arguments)) == (0, "")
    # A recomputed row would have a new rowid.
    assert before.items() <= read_cache_rows().items()
    assert lscd_gen.Analysis.load(out)["charge"].senses


@pytest.mark.model
def test_concurrent_runs_share_cache_without_network_or_remote_code(small_model, tmp_path):
    usages, model = write_sample(tmp_path, 4), tmp_path / "model"
    lscd_gen.analyse(usages, model=small_model)
    shutil.copytree(
        locate_model(small_model).download_files(),
        model,
        copy_function=lambda old, new: Path(new).symlink_to(old),
    )
    (model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.A", "AutoModelForCausalLM": "own.B", "AutoTokenizer": ["own.C", "own.D"]}
    for path in (model / "config.json", model / "tokenizer_config.json"):
        settings = json.loads(path.read_bytes()) | {"auto_map": classes}
        path.unlink()
        path.write_text(json.dumps(settings))
    common = [
        "analyse",
        usages,
        "--cache",
        tmp_path / "cache",
        "--profile",
        get_shipped_profile_path(small_model, "en"),
    ]
    runs = [
        start_cli(*common, "--model", name, "--out", tmp_path / f"out{number}", preamble=BLOCK_NETWORK)
        for number, name in enumerate([small_model, model])
    ]
    assert [wait_for_exit(run) for run in runs] == [(0, "")] * 2
    assert (
        read_directory_contents(tmp_path / "out0")["senses.csv"]
        == read_directory_contents(tmp_path / "out1")["senses.csv"]
    )
    assert not (tmp_path / "ran").exists()


def test_save_keeps_previous_results_when_disk_is_full(tmp_path):
    before = read_directory_contents(build_three_word_analysis().save(tmp_path).parent)
    status, message = wait_for_exit(start_cli("report", tmp_path, preamble=LIMIT_FILE_SIZE))
    assert status == 1 and message.startswith("Error: ") and f"{tmp_path}: File too large" in message
    assert read_directory_contents(tmp_path) == before


def test_read_only_directory_is_rejected_before_reading_input(tmp_path):
    # Root may write anywhere unless it drops CAP_DAC_OVERRIDE.
    prefix = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    if prefix and not (shutil.which("setpriv") and subprocess.call([*prefix, "true"], timeout=30) == 0):
        pytest.skip("root can't be kept from writing here")
    tmp_path.chmod(0o555)
    status, message = wait_for_exit(
        start_cli("analyse", "absent.csv", "--out", tmp_path / "out", prefix=prefix)
    )
    assert status == 1 and "Permission denied" in message and "\n" not in message
