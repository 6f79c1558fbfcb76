"""What Ray would request by default, and that ``initialise_ray`` prevents it. No test here starts Ray."""

import socket
import subprocess
import sys
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest

from lscd_gen.engines.ray_session import LOCAL, initialise_ray, resolve_node_address
from lscd_gen.errors import InputError, ModelError

pytestmark = pytest.mark.slow


@pytest.fixture
def ray(guard_ray):
    with guard_ray():
        import ray

        yield ray


@pytest.fixture
def requested_hosts(ray, monkeypatch):
    """The hosts passed to ``requests.get``, which is replaced so that no socket is opened."""
    hosts = []

    def record_request(url, **_):
        hosts.append(urlsplit(url).hostname)
        return Mock(status_code=404)

    monkeypatch.setattr("requests.get", record_request)
    return hosts


def test_ray_requests_cloud_metadata_with_usage_statistics_disabled(requested_hosts, tmp_path, monkeypatch):
    from ray._common.usage.usage_lib import get_cluster_config_to_report

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    get_cluster_config_to_report(str(tmp_path / "absent.yaml"))
    assert set(requested_hosts) == {"169.254.169.254", "metadata.google.internal"}


@pytest.mark.parametrize("is_protected", [False, True])
def test_initialise_ray_prevents_each_request_of_a_default_start(
    ray, requested_hosts, monkeypatch, is_protected
):
    from ray._private import node, ray_constants, services
    from ray._private.accelerators import TPUAcceleratorManager
    from ray._private.resource_and_label_spec import ResourceAndLabelSpec

    start_dashboard, probe_address = Mock(return_value=(None, None)), Mock(return_value="127.0.0.1")
    monkeypatch.setattr(services, "start_api_server", start_dashboard)
    monkeypatch.setattr(services, "node_ip_address_from_perspective", probe_address)
    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    monkeypatch.setattr(TPUAcceleratorManager, "get_current_node_num_accelerators", lambda: 4)

    def run_startup_steps(address, resources=None, **_):
        """Run the steps of ``ray.init`` that contact other hosts."""
        node_address = services.resolve_ip_for_localhost("127.0.0.1")
        ResourceAndLabelSpec(num_gpus=0, resources=resources).resolve(True, node_address)
        head = Mock(all_processes={}, get_log_file_names=Mock(return_value=("stdout", "stderr")))
        node.Node.start_api_server(head, include_dashboard=False, raise_on_failure=False)

    monkeypatch.setattr(ray, "init", Mock(side_effect=run_startup_steps))
    if is_protected:
        initialise_ray(LOCAL, "127.0.0.1")
    else:
        ray.init(LOCAL)
    ray.init.assert_called_once()
    assert set(requested_hosts) == (set() if is_protected else {"metadata.google.internal"})
    assert start_dashboard.called == probe_address.called == (not is_protected)


@pytest.mark.parametrize(
    ("event", "arguments"),
    [("socket.getaddrinfo", ("host.invalid", 80)), ("socket.connect", (None, ("host.invalid", 80)))],
)
def test_network_guard_blocks_this_process_and_its_children(
    enable_network_guard, monkeypatch, tmp_path, event, arguments
):
    """Only the audit event is raised; no socket function is called."""
    enable_network_guard(monkeypatch, tmp_path)
    with pytest.raises(PermissionError):
        sys.audit(event, *arguments)
    command = [sys.executable, "-c", f"import sys; sys.audit({event!r}, *{arguments!r})"]
    assert "PermissionError" in subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    assert (tmp_path / "blocked.log").read_text() == f"{event} host.invalid\n" * 2


def test_unreachable_cluster_raises_model_error():
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="No Ray cluster is reachable"):
            resolve_node_address(f"127.0.0.1:{unlistening_socket.getsockname()[1]}")


def test_malformed_cluster_address_raises_input_error():
    with pytest.raises(InputError, match="HOST:PORT, not 'head'"):
        resolve_node_address("head")
