"""A response that is rendered, compressed and given an ETag once, then sent many times."""

import asyncio
import gzip
import hashlib
import re
from dataclasses import dataclass
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Scope, Send

from pennant.web.middleware.content_negotiation import PREFERRED_FORMATS_KEY, list_preferred_formats

_ACCEPTS_GZIP = re.compile(r"gzip(?!\s*;\s*q=0[.0]*\s*(,|$))", re.IGNORECASE)
_CACHE_CONTROL = "public, max-age=5"


@dataclass(frozen=True)
class BufferedResponse:
    """A complete response held in memory.

    Attributes:
        headers: Only the headers that apply to both encodings of the body.
        body: The uncompressed body.
        etag: The quoted entity tag, or None if the response must not be cached.
    """

    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes
    gzipped_body: bytes
    etag: str | None

    async def send(self, scope: Scope, send: Send, age_seconds: int | None = None) -> None:
        """Send the response as a 304, gzipped or uncompressed, according to the headers in `scope`.

        `age_seconds`, unless None, is sent as the `Age` header.
        """
        request_headers = Headers(scope=scope)
        status, headers, body = self.status, list(self.headers), self.body
        if age_seconds is not None:
            headers.append((b"age", b"%d" % age_seconds))
        if self.etag and self.etag in request_headers.get("if-none-match", ""):
            status, body = HTTPStatus.NOT_MODIFIED.value, b""
        else:
            if _ACCEPTS_GZIP.search(request_headers.get("accept-encoding", "")):
                body = self.gzipped_body
                headers.append((b"content-encoding", b"gzip"))
            headers.append((b"content-length", b"%d" % len(body)))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        body = b"" if scope["method"] == "HEAD" else body
        await send({"type": "http.response.body", "body": body})


async def buffer_response(app: ASGIApp, scope: Scope) -> BufferedResponse:
    """Call `app` with the path, query and preferred formats of `scope`, and return its response.

    The request headers are removed, so that one client's `Host` header, for example, cannot affect
    a response sent to others. Redirects are therefore relative, and work behind any proxy.
    """
    messages: list[Message] = []

    async def collect_message(message: Message) -> None:
        messages.append(message)

    async def wait_forever() -> Message:
        return await asyncio.Future()

    preferred_formats = list_preferred_formats(scope)
    anonymous_scope: Scope = {
        **scope,
        "method": "GET",
        "headers": [],
        "server": None,
        "extensions": {},
        PREFERRED_FORMATS_KEY: preferred_formats or (),
    }
    await app(anonymous_scope, wait_forever, collect_message)
    start_message, *body_messages = messages
    body = b"".join(message.get("body", b"") for message in body_messages)
    headers = MutableHeaders(scope=start_message)
    headers["vary"] = "Accept-Encoding" if preferred_formats is None else "Accept, Accept-Encoding"
    return await asyncio.to_thread(_finalize_response, start_message["status"], headers, body)


def _finalize_response(status: int, headers: MutableHeaders, body: bytes) -> BufferedResponse:
    """Add the cache headers and the ETag to `headers`, and compress `body`."""
    del headers["content-length"], headers["accept-ranges"]
    default_cache_control = _CACHE_CONTROL if status == HTTPStatus.OK else "no-store"
    etag = None
    if headers.setdefault("cache-control", default_cache_control) != "no-store":
        etag = f'"{hashlib.sha256(body).hexdigest()[:24]}"'
        headers["etag"] = f"W/{etag}"
    return BufferedResponse(status, headers.raw, body, gzip.compress(body, 6, mtime=0), etag)
