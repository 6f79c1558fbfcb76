"""Blocks Python's name lookups and connections to other hosts, before the system call.

Python imports this module at start-up if its directory is on ``PYTHONPATH``. The hook is active while
``NETWORK_GUARD_DIRECTORY`` is set, and writes its logs there. It cannot see sockets opened by native code.
"""

import os
import socket
import sys
from ipaddress import ip_address
from pathlib import Path


def is_local_host(host):
    host = os.fsdecode(host or "")
    try:
        address = ip_address(host)
    except ValueError:
        return host in ("", "localhost", socket.gethostname())
    return address.is_loopback or address.is_unspecified


def append_log(name, text):
    with Path(os.environ["NETWORK_GUARD_DIRECTORY"], name).open("a") as log:
        print(text, file=log)


def block_remote_hosts(event, arguments):
    match event, arguments:
        case "socket.getaddrinfo" | "socket.gethostbyname" | "socket.gethostbyaddr", (host, *_):
            pass
        case "socket.connect" | "socket.sendto" | "socket.sendmsg", (_, (host, *_)):
            pass
        case _:
            return
    if "NETWORK_GUARD_DIRECTORY" in os.environ and not is_local_host(host):
        append_log("blocked.log", f"{event} {host}")
        raise PermissionError(f"The network guard blocked {event} for {host}.")


sys.addaudithook(block_remote_hosts)
if "NETWORK_GUARD_DIRECTORY" in os.environ:
    append_log("processes.log", " ".join(sys.orig_argv))
