"""What holds for every request and reply, whatever the route."""

from fastapi import HTTPException, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verdag.core.model import limits
from verdag.engine.api.errors import error_reply

# A request may be larger where it carries a task's result, and needs little before anyone has logged in.
_LIMITS = {"/agent/": 2 * limits.XCOM_BYTES, "/auth/": 16 * limits.KIB}
_REPLY_HEADERS = {"x-content-type-options": "nosniff", "x-frame-options": "SAMEORIGIN", "cache-control": "no-store"}


class CommonMiddleware:
    """Refuses a body that is too large and a NUL in a URL, and keeps replies out of caches and foreign frames."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = next((size for start, size in _LIMITS.items() if scope["path"].startswith(start)), limits.REQUEST_BYTES)
        too_large = f"The request is over the limit of {limit:,} bytes. Send less at a time."
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _REPLY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            app = error_reply(Request(scope), 413, too_large)
        elif "\0" in scope["path"] or b"%00" in scope["query_string"]:
            app = error_reply(Request(scope), 400, "The URL holds a NUL character. Remove it.")
        return await app(scope, counted, with_headers)
