import contextlib
import os
import runpy
from pathlib import Path

import pytest

GUARD_SOURCE = Path(__file__).with_name("network_guard") / "sitecustomize.py"


@pytest.fixture(scope="session")
def guard_globals():
    """Install the audit hook in this process. Hooks cannot be removed, so this happens once."""
    return runpy.run_path(str(GUARD_SOURCE))


@pytest.fixture(scope="session")
def enable_network_guard(guard_globals):
    """A function that activates the hook in this process and its children, with logs in ``directory``."""

    def enable_guard(patch, directory):
        (directory / "blocked.log").touch()
        patch.setenv("NETWORK_GUARD_DIRECTORY", str(directory))
        patch.setenv("PYTHONPATH", str(GUARD_SOURCE.parent), prepend=os.pathsep)
        # A proxy on loopback would forward a request that the hook allows.
        patch.setenv("no_proxy", "*")

    return enable_guard


@pytest.fixture(scope="session")
def guard_ray(enable_network_guard, tmp_path_factory):
    """A context manager for every test that starts Ray. It stops Ray, and fails if a host was blocked."""
    ray = pytest.importorskip("ray", reason="the ray extra is not installed")

    @contextlib.contextmanager
    def run_guarded():
        assert not ray.is_initialized()
        log_directory = tmp_path_factory.mktemp("network-guard")
        with pytest.MonkeyPatch.context() as patch:
            enable_network_guard(patch, log_directory)
            try:
                yield log_directory
            finally:
                ray.shutdown()
        assert (log_directory / "blocked.log").read_text() == ""

    return run_guarded
