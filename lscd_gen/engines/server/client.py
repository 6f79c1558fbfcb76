"""An HTTP JSON client for the server that the user named, with timeouts and bounded retries."""

import ssl
from collections.abc import Callable
from typing import Any

import httpx
import tenacity

from lscd_gen.config import load_settings
from lscd_gen.errors import Argument, InputError, ModelError

API_KEY_VARIABLE = "LSCD_GEN_API_KEY"
TIMEOUT_VARIABLE = "LSCD_GEN_TIMEOUT"
MAX_ATTEMPTS = 5
INITIAL_BACKOFF_SECONDS = 1.0
"""The delay before the first retry. It doubles with each retry."""


class ServerUnavailableError(ModelError):
    """A transient failure: the same request may succeed later."""


class RequestRejectedError(ModelError):
    """A permanent failure: the request must not be retried."""


class ServerClient:
    """Sends requests to the server at ``url``, with the API key and timeout from the settings."""

    def __init__(self, url: str) -> None:
        self.url = _parse_base_url(url)
        settings = load_settings()
        self._api_key = settings.api_key.get_secret_value().strip()
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise InputError(f"{API_KEY_VARIABLE} contains a non-printable or non-ASCII character.")
        self._timeout = settings.timeout
        # A proxy or a redirect would take the user's text to a host that they didn't name.
        self._client = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self._api_key}"} if self._api_key else {},
            timeout=httpx.Timeout(self._timeout, connect=5),
            # Servers close idle connections, at times just as one is used again.
            limits=httpx.Limits(max_keepalive_connections=0),
            verify=ssl.create_default_context(),
            trust_env=False,
            follow_redirects=False,
        )

    def request_json(self, path: str, payload: dict[str, Any] | None = None) -> Any:
        """POST ``payload`` to ``path``, or GET ``path`` if there is none, and return the parsed response.

        Raises:
            ServerUnavailableError: The connection failed or timed out, or the status is 408, 429 or 5xx.
            RequestRejectedError: The server rejected or redirected the request, or returned invalid JSON.
            ModelError: Authentication failed.
        """
        try:
            response = self._client.request("POST" if payload else "GET", path, json=payload)
        except httpx.ReadTimeout:
            raise ServerUnavailableError(
                f"The server at {self.url} timed out after {self._timeout:g} s.",
                f"Increase {TIMEOUT_VARIABLE} if the server is slow.",
            ) from None
        except httpx.RequestError as error:
            raise ServerUnavailableError(
                f"The server at {self.url} is unreachable ({self._redact_text(str(error))}).",
                "Check that it is running.",
            ) from None
        if not response.is_success:
            raise self._create_status_error(response)
        try:
            return response.json()
        except ValueError:
            raise RequestRejectedError(
                f"{self.url}{path} did not return JSON.", "Check that it is a model server."
            ) from None

    def _create_status_error(self, response: httpx.Response) -> ModelError:
        status = response.status_code
        summary = f"The server at {self.url} returned status {status}"
        if status in (401, 403):
            return ModelError(f"{summary}: authentication failed.", f"Set {API_KEY_VARIABLE} to a valid key.")
        if response.is_redirect:
            return RequestRejectedError(
                f"{summary}, a redirect, which is never followed.", "Use the final URL."
            )
        error_class = (
            ServerUnavailableError if status in (408, 429) or status >= 500 else RequestRejectedError
        )
        return error_class(f"{summary} for {response.url.path}: {self._redact_text(response.text)}")

    def _redact_text(self, text: str) -> str:
        """Shorten ``text`` and remove the API key, since some servers echo request headers in errors."""
        return " ".join((text.replace(self._api_key, "[key]") if self._api_key else text).split())[:300]


def call_with_retries[Result](action: Callable[[], Result], before_retry: Callable[[], None]) -> Result:
    """Return the result of ``action``, retrying on ``ServerUnavailableError`` with exponential backoff.

    Args:
        action: The operation to attempt.
        before_retry: Called before each attempt after the first.

    Raises:
        ModelError: All ``MAX_ATTEMPTS`` attempts failed.
    """
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(ServerUnavailableError),
        stop=tenacity.stop_after_attempt(MAX_ATTEMPTS),
        wait=tenacity.wait_exponential(INITIAL_BACKOFF_SECONDS),
    )

    def run_attempt() -> Result:
        if retrying.statistics["attempt_number"] > 1:
            before_retry()
        return action()

    try:
        return retrying(run_attempt)
    except tenacity.RetryError as error:
        raise ModelError(
            f"The request failed after {MAX_ATTEMPTS} attempts. {error.last_attempt.exception()}",
            "Completed outputs are cached: run again to resume.",
        ) from None


def _parse_base_url(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    # The message omits the URL, which may contain a secret.
    if not parsed.host or parsed.userinfo or parsed.query or (parsed.port or 0) > 65535:
        raise InputError(
            t"{Argument('engine')} must be a URL such as http://127.0.0.1:8080, "
            t"without credentials or a query.",
            f"Set {API_KEY_VARIABLE} to pass an API key.",
        )
    base_url = str(parsed).rstrip("/")
    for suffix in ("/completions", "/chat", "/v1"):
        base_url = base_url.removesuffix(suffix)
    return base_url
