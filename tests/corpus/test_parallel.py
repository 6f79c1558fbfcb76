import os
import subprocess
import sys

import pytest

from lscd_gen.corpus import parallel

UNGUARDED_SCRIPT = """
import os
from lscd_gen.corpus import parallel
parallel.MIN_SERIAL_SECONDS, parallel.get_worker_count = 0, lambda: 2
parent = os.getpid()
print([result for _, result in parallel.map_tasks(lambda task: (task, os.getpid() != parent), range(2))])
print([task for task, _ in parallel.map_tasks(lambda _: os.getpid() == parent or os._exit(1), range(9))])
"""


def test_quick_tasks_run_in_this_process():
    assert list(parallel.map_tasks(lambda _: os.getpid(), "ab")) == [("a", os.getpid()), ("b", os.getpid())]


@pytest.mark.slow
def test_script_needs_no_main_guard_and_survives_a_crashed_worker(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    output = subprocess.check_output([sys.executable, script], text=True, timeout=120)
    assert output.splitlines() == ["[(0, True), (1, True)]", str(list(range(9)))]


def test_batches_end_at_the_size_limit():
    assert list(parallel.batch_by_size([1, 2, 5, 1], int, 3)) == [[1, 2], [5], [1]]
