"""Starts or joins a Ray cluster without contacting any host that the user did not name.

With default settings, Ray 2.61 contacts other hosts from these places:

- The dashboard head process requests the Azure, GCP and AWS metadata addresses (``UsageStatsHead.run``), even
  with usage statistics disabled and ``include_dashboard=False``. No option prevents that process from
  starting, so ``Node.start_api_server`` is disabled. Ray Data does not need it.
- TPU detection requests GCP's metadata address if ``/dev/accel*`` exists. Declaring 0 TPUs skips it.
- ``get_node_ip_address`` connects a socket to a public DNS server, even if the node address is 127.0.0.1.
- Usage statistics are sent to Ray's maintainers.
"""

import logging
import os
import socket
from ipaddress import ip_address
from typing import Any
from unittest.mock import patch

from lscd_gen.errors import Argument, InputError, ModelError

logger = logging.getLogger(__name__)

LOCAL = "local"
"""The address that starts a new cluster on this machine."""

_CONNECT_TIMEOUT_SECONDS = 5
_ENVIRONMENT_DEFAULTS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray logs an error for every healthy actor pool that can restart.
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    # At Ray's default niceness, workers get almost no CPU time on a busy machine.
    "RAY_worker_niceness": "0",
}


def resolve_node_address(cluster_address: str) -> str:
    """Return this machine's IP address on the route to a cluster.

    Args:
        cluster_address: ``LOCAL``, or the head node's ``HOST:PORT``.

    Raises:
        InputError: ``cluster_address`` is malformed.
        ModelError: The head node is unreachable. Ray itself would retry for many minutes.
    """
    if cluster_address == LOCAL:
        return "127.0.0.1"
    host, _, port = cluster_address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise InputError(t"{Argument('ray')} must be the head node's HOST:PORT, not {cluster_address!r}.")
    try:
        with socket.create_connection((host.strip("[]"), int(port)), _CONNECT_TIMEOUT_SECONDS) as connection:
            return str(connection.getsockname()[0])
    except OSError as error:
        raise ModelError(
            f"No Ray cluster is reachable at {cluster_address} ({error}).", "Check that it is running."
        ) from error


def import_ray() -> Any:
    """Set the environment variables that Ray reads on import, and return the ``ray`` module."""
    for name, value in _ENVIRONMENT_DEFAULTS.items():
        os.environ.setdefault(name, value)
    import ray
    import ray.data

    # Failures are raised as exceptions, and CachedEngine reports progress.
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    return ray


def initialise_ray(cluster_address: str, node_address: str) -> None:
    """Connect this process to a cluster, unless it is already connected.

    Args:
        cluster_address: ``LOCAL``, or the head node's ``HOST:PORT``.
        node_address: The result of ``resolve_node_address``.
    """
    ray = import_ray()
    if ray.is_initialized():
        return
    from ray._private import node, ray_constants

    is_loopback = ip_address(node_address).is_loopback
    if is_loopback:
        # Despite its name, this keeps Ray on the loopback interface on Linux too. Child processes read the
        # variable; this process has already read it into ENABLE_RAY_CLUSTER.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    logger.info("Connecting to the Ray cluster %s from %s", cluster_address, node_address)
    # patch.object raises if a Ray release renames either attribute, so Ray never starts unprotected.
    with (
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", not is_loopback),
        patch.object(node.Node, "start_api_server", return_value=None),
    ):
        ray.init(
            cluster_address,
            resources={"TPU": 0} if cluster_address == LOCAL else None,
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.ERROR,
            _node_ip_address=node_address,
        )
