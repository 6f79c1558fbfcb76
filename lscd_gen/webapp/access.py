"""Access control: a request needs the token, this server's Host, and no foreign Origin."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_RESPONSE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class AccessMiddleware:
    """Responds with 403 to every unauthorised request.

    The token is the first path segment. A cookie would also be sent to every other port of the host.

    Args:
        app: The application to protect.
        token: The access token.
        port: The port that the server listens on.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        # Checking Host defeats DNS rebinding. A browser omits the default port.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        reason = self._find_refusal_reason(scope)
        app = PlainTextResponse(reason, 403) if reason else self._app
        await app(scope, receive, send_with_headers)

    def _find_refusal_reason(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._hosts:
            return "The Host header does not name this server."
        if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
            return "The Origin header does not name this server."
        token = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(token.encode(errors="replace"), self._token):
            return "The access token is missing or invalid. Open the address that `lscd-gen serve` printed."
        return ""
