"""Dumps that exceed a limit are rejected, in a subprocess with memory and CPU limits."""

import subprocess
import sys
from compression import zstd

import pytest

from tests.corpus.readers.test_size_limits import RESOURCE_LIMITED_SCRIPT

POST = b'{"created_utc": 1293840000, "body": "%s"}\n'


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="requires Linux resource limits")
def test_oversized_dumps_are_rejected_within_resource_limits(tmp_path):
    # The frame header's last byte declares a 4 GiB window.
    oversized_window = b"\x28\xb5\x2f\xfd\x00\xb0" + bytes(8)
    cases = {
        "RC_2011-01.zst": (zstd.compress(b"plant " * 10**6) * 500, "longer than"),
        "RC_2011-02.zst": (
            zstd.compress((POST % b"A plant." + b" " * 10**6 + b"\n") * 5) * 99,
            "decompresses",
        ),
        "RC_2011-03.zst": (oversized_window, "too much memory"),
        "tweets.js": (b"window.YTD.tweets.part0 = " + b"[" * 200_000, "nested too deeply"),
        "train.data.jl": (b'{"tweet1": ' * 200_000, "nested too deeply"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", RESOURCE_LIMITED_SCRIPT, *(str(tmp_path / name) for name in cases)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.returncode == 0, process.stderr
    for (name, (_, reason)), message in zip(cases.items(), process.stdout.splitlines(), strict=True):
        assert name in message
        assert reason in message
