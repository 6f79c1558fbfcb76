"""Worker failures on a local Ray cluster, with an engine that needs no model."""

import os
import signal
from functools import partial

import pytest

from lscd_gen.engines.cache import CachedEngine
from lscd_gen.engines.protocol import Branch, EngineIdentity, Output, Request, run_requests
from lscd_gen.engines.ray_engine import RayEngine
from lscd_gen.engines.ray_session import LOCAL
from lscd_gen.errors import ModelError

pytestmark = pytest.mark.slow
REQUESTS = [Request("", str(index), (Branch(max_tokens=1),)) for index in range(64)]


@pytest.fixture(scope="module", autouse=True)
def guard_log_directory(guard_ray):
    with guard_ray() as directory:
        yield directory


def create_ray_engine(cache_directory, inject_fault):
    """Return an engine that echoes each body, and calls ``inject_fault`` at the last request."""

    # Defined here so that Ray sends it by value: its workers can't import this file.
    class EchoEngine:
        identity, capabilities = EngineIdentity("echo", "1", "test"), frozenset({"generation"})

        def run(self, requests):
            for index, request in enumerate(requests):
                if request.body == "63":
                    inject_fault()
                yield index, (Output(text=request.body),)

    return CachedEngine(RayEngine(EchoEngine, LOCAL), cache_directory)


def test_task_of_killed_worker_is_retried(tmp_path):
    kill_marker = tmp_path / "killed"

    def kill_worker_once():
        if not kill_marker.exists():
            kill_marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    outputs = run_requests(create_ray_engine(tmp_path, kill_worker_once), REQUESTS)
    assert kill_marker.exists()
    assert [output.text for (output,) in outputs] == [request.body for request in REQUESTS]


def test_repeated_worker_death_raises_one_line_error(tmp_path, monkeypatch):
    monkeypatch.setattr("lscd_gen.engines.ray_engine._MAX_RESTARTS", 1)
    with pytest.raises(ModelError, match=r"Ray failed: .*Completed outputs are cached") as raised:
        run_requests(create_ray_engine(tmp_path, partial(os._exit, 1)), REQUESTS[-1:])
    assert "\n" not in str(raised.value)


def test_worker_error_is_reraised_and_earlier_outputs_are_cached(tmp_path):
    def raise_model_error():
        raise ModelError("Too long.")

    engine = create_ray_engine(tmp_path, raise_model_error)
    with pytest.raises(ModelError, match=r"^Too long\.$"):
        run_requests(engine, REQUESTS[-8:])
    engine._engine.run = None
    assert len(run_requests(engine, REQUESTS[-8:-1])) == 7


def test_local_cluster_contacts_no_other_host(guard_log_directory, tmp_path):
    run_requests(create_ray_engine(tmp_path, lambda: None), REQUESTS[:1])
    guarded_processes = (guard_log_directory / "processes.log").read_text()
    for script in ("default_worker.py", "agent.py", "monitor.py"):
        assert script in guarded_processes
    assert "dashboard.py" not in guarded_processes
    assert (guard_log_directory / "blocked.log").read_text() == ""
