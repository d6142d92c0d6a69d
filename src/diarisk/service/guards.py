"""What every request passes before any route sees it, and what every answer carries."""

import asyncio
import logging
import traceback

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diarisk.service.access import Access
from diarisk.service.problems import Refusal
from diarisk.service.settings import Settings

log = logging.getLogger("diarisk.service")

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", CONTENT_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_CLOSE = {"Connection": "close"}


class Perimeter:
    """The outer layer: the Host header, the protective headers, and logs without patient data."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._hosts = app, settings.host_names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def protected(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, message["headers"] = True, [*message.get("headers", ()), *_HEADERS]
            await send(message)

        # A page elsewhere can point its own name at 127.0.0.1, but cannot change this header.
        refusal = Refusal(400, "The Host header is not one of this service's allowed_hosts.")
        if _host_name(_header(scope, b"host")) in self._hosts:
            try:
                return await self._app(scope, receive, protected)
            except Exception as error:  # noqa: BLE001 (its message may quote a patient's values)
                place = "".join(traceback.format_tb(error.__traceback__))
                log.error("%s in a request, at\n%s", type(error).__name__, place)
                refusal = Refusal(500, "The service failed. Its log says where.")
        if not started:
            await refusal.response(scope["path"])(scope, receive, protected)
        return None


class Gate:
    """The inner layer: the caller's origin and credentials, and then the whole body.

    A route starts only once its body has arrived, so a slow upload holds no thread.
    """

    def __init__(self, app: ASGIApp, settings: Settings, access: Access) -> None:
        self._app, self._settings, self._access = app, settings, access
        self._origins = {*settings.cors_origins, "/".join(str(settings.public_url).split("/")[:3])}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            self._check_origin(scope)
            self._access.check(scope["method"], scope["path"], _header(scope, b"authorization"))
            pending = [{"type": "http.request", "body": await self._body(scope, receive)}]
        except Refusal as refusal:
            return await refusal.response(scope["path"])(scope, receive, send)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        return await self._app(scope, replay, send)

    def _check_origin(self, scope: Scope) -> None:
        origin = _header(scope, b"origin").lower()
        own = origin.partition("://")[2] == _header(scope, b"host").lower()
        if origin and not own and origin not in self._origins:
            raise Refusal(403, "The calling page's origin is not one of cors_origins.")

    async def _body(self, scope: Scope, receive: Receive) -> bytes:
        if scope["method"] in ("GET", "HEAD"):  # or anyone could upload to the public pages
            return b""
        most, seconds = self._settings.max_body_bytes, self._settings.upload_seconds
        declared = _header(scope, b"content-length")
        size, chunks, more = 0, [], True
        try:
            async with asyncio.timeout(seconds):
                while more and size <= most and not (declared.isdecimal() and int(declared) > most):
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    chunks.append(message.get("body", b""))
                    size, more = size + len(chunks[-1]), message.get("more_body", False)
        except TimeoutError:
            late = f"The body did not arrive within {seconds:g} seconds."
            raise Refusal(408, late, headers=_CLOSE) from None
        if more or size > most:
            raise Refusal(413, f"The body is over the limit of {most:,} bytes.")
        return b"".join(chunks)


def _header(scope: Scope, name: bytes) -> str:
    return next((value for key, value in scope["headers"] if key == name), b"").decode("latin-1")


def _host_name(header: str) -> str:
    """
    >>> _host_name("LocalHost:8000"), _host_name("[::1]:8000"), _host_name("[::1]")
    ('localhost', '::1', '::1')
    """
    name, colon, port = header.rpartition(":")
    return (name if colon and port.isdecimal() else header).strip("[]").lower()
