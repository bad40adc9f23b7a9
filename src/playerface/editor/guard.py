"""Keeps other web pages out. Loopback alone does not: any page in the player's browser can send requests there."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from playerface.editor.files import TOO_MUCH, UPLOAD_BYTES

HOST = "127.0.0.1"
_FORM_BYTES = 4096  # around the files of an upload
_HEADERS = {
    # Vue compiles its templates in the page. Nothing may come from another host, go to one, or frame the page.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The secret is in the path, since a cookie would also go to every other port of this computer."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self._secret = app, secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        if refusal and scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if (
            host.partition(":")[0] not in (HOST, "localhost")  # another site's name can be made to resolve here
            or headers.get("origin") not in (None, f"http://{host}")
            or not secrets.compare_digest(scope["path"][1:].partition("/")[0].encode(), self._secret)
        ):
            return PlainTextResponse("Open the whole address that `playerface edit` printed.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > UPLOAD_BYTES + _FORM_BYTES:
            return PlainTextResponse(TOO_MUCH, 413)
        return None
