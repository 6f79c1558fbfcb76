import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lscd_gen import Analysis, StorageError
from lscd_gen.storage import atomic_write
from lscd_gen.storage.atomic_write import lock_directory, write_files
from tests.support.analyses import read_csv_rows, read_directory_contents

ROUND_COUNT = 6
WRITER_SCRIPT = """
import sys
from tests.support.analyses import build_analysis, build_entry

directory, word = sys.argv[1:]
analysis = build_analysis(build_entry(word, {"a sense": (3, 3)}))
print("ready", flush=True)
for line in sys.stdin:
    analysis.define(word, 1, line).save(directory)
    print("saved", flush=True)
"""


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_concurrent_processes_save_whole_analyses_and_keep_all_steps(tmp_path):
    words = ["mouse", "rat"]
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER_SCRIPT, tmp_path, word],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for word in words
    ]
    try:
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 2
        for round_index in range(ROUND_COUNT):
            for writer in writers:
                print(f"definition {round_index}", file=writer.stdin, flush=True)
            assert [writer.stdout.readline() for writer in writers] == ["saved\n"] * 2
            [word] = Analysis.load(tmp_path)
            for name in ("usages", "senses", "changes", "periods"):
                assert {row["word"] for row in read_csv_rows(tmp_path / f"{name}.csv")} == {word}
            assert f"Senses over time: {word}<" in (tmp_path / "report.html").read_text("utf-8")
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate(timeout=60)
    steps = Analysis.load(tmp_path).corrections.steps
    assert [len(steps[word]) for word in words] == [ROUND_COUNT] * 2
    assert not list(tmp_path.glob(".*"))


def test_lock_excludes_threads_although_its_file_is_deleted(tmp_path):
    path = write_files(tmp_path, {"count": "0"})

    def increment_count(_):
        with lock_directory(tmp_path):
            write_files(tmp_path, {"count": str(int(path.read_text()) + 1)})

    with ThreadPoolExecutor(4) as executor:
        list(executor.map(increment_count, range(24)))
    assert read_directory_contents(tmp_path) == {"count": b"24"}


def test_write_times_out_while_another_writer_holds_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic_write, "_LOCK_TIMEOUT_SECONDS", 0)
    with lock_directory(tmp_path), ThreadPoolExecutor(1) as executor:
        error = executor.submit(write_files, tmp_path, {"a.txt": "a"}).exception(timeout=60)
    assert isinstance(error, StorageError) and "Another process" in str(error)
    assert not read_directory_contents(tmp_path)


def test_write_removes_files_of_killed_writer(tmp_path):
    (tmp_path / ".lscd-gen.lock").touch()
    (tmp_path / ".saving-0123abcd").mkdir()
    write_files(tmp_path, {"a.txt": "a"})
    assert read_directory_contents(tmp_path) == {"a.txt": b"a"}
