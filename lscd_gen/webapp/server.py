"""Starting and stopping the workbench's HTTP server."""

import secrets
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Self

import uvicorn

from lscd_gen.api.annotator import ModelArgument
from lscd_gen.config import PathLike
from lscd_gen.errors import Argument, InputError
from lscd_gen.webapp.access import HOST
from lscd_gen.webapp.routes import create_application
from lscd_gen.webapp.workbench import Workbench

_SHUTDOWN_TIMEOUT_SECONDS = 5


class WorkbenchServer:
    """A running server. As a context manager, it stops on exit.

    Attributes:
        url: The address of the home page, including the access token.
    """

    def __init__(self, workbench: Workbench, port: int) -> None:
        try:
            listener = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"Cannot listen on {HOST}:{port}: {error}.", t"Omit {Argument('port')} to use a free one."
            ) from error
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        self.url = f"http://{HOST}:{port}/{token}/"
        self._workbench = workbench
        config = uvicorn.Config(
            create_application(workbench, token, port),
            log_config=None,
            access_log=False,  # Every path contains the token.
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
        )
        self._server = uvicorn.Server(config)
        # A notebook's main thread already runs an event loop.
        self._thread = Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def wait_for_interrupt(self) -> None:
        """Block until Ctrl+C, or until the server stops."""
        with suppress(KeyboardInterrupt):
            # On Windows, only a join with a timeout can be interrupted.
            while self._thread.is_alive():
                self._thread.join(0.5)

    def stop(self) -> None:
        """Stop serving, and update the directory's report and tables if there are new corrections."""
        self._server.should_exit = True
        self._thread.join()
        self._workbench.close()


def serve(
    directory: PathLike = "lscd-gen-out",
    *,
    model: ModelArgument = None,
    browser: bool = True,
    port: int = 0,
    block: bool = True,
) -> WorkbenchServer:
    """Serve the workbench on 127.0.0.1, and print its address, which contains a random access token.

    Args:
        directory: A saved analysis, or the directory in which to create one.
        model: The model for added words, as in ``analyse``. Defaults to the one that the analysis names.
        browser: Whether to open the address in the default browser.
        port: The TCP port, or 0 for a free one.
        block: If True, serve until Ctrl+C. If False, return at once and serve until ``stop`` is called.

    Returns:
        The server, with ``url`` and ``stop()``.

    Raises:
        InputError: The saved analysis is invalid, or ``port`` is unavailable.
        StorageError: ``directory`` is not writable.
    """
    server = WorkbenchServer(Workbench(Path(directory).expanduser().absolute(), model), port)
    print(f"Workbench: {server.url}", flush=True)
    if browser:
        # A terminal browser blocks until it exits.
        Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    if block:
        with server:
            server.wait_for_interrupt()
    return server
