"""Who may ask, and how much: every request passes here first."""

from __future__ import annotations

import base64
import re
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evipath.support.errors import InputError

MIB = 2**20
LARGEST_BODY, LARGEST_UPLOAD = 8 * MIB, 2048 * MIB
UPLOAD = "/app/upload"

_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)
_HOST = re.compile(r"(?:\[([\da-f:]+)\]|([\w.-]+))(?::\d+)?")
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
)
_HEADERS = {
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def check_token(token: str | None) -> None:
    if token is not None and not _TOKEN.fullmatch(token):
        raise InputError("a token is 16 or more letters, digits, hyphens and underscores")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None):
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        request = Request(scope)
        limit = LARGEST_UPLOAD if scope["path"] == UPLOAD else LARGEST_BODY
        try:
            _check_site(request)
            answer = self._admit(request) or self.app
            _check_size(int(request.headers.get("content-length", 0)), limit)
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        await answer(scope, _limited(receive, limit), _with_headers(send, scope["path"]))

    def _admit(self, request: Request) -> Response | None:
        """Where the address holds the token, the answer that moves it to a cookie."""
        address, port = request.scope.get("server") or ("", 0)
        if self.token is None:
            # Another site can point its own name at loopback, so the name counts too.
            host = _HOST.fullmatch(request.headers.get("host", "").lower())
            if not (host and is_loopback(host[1] or host[2]) and is_loopback(address)):
                raise HTTPException(403, "without a token, this server answers only at localhost")
            return None
        cookie = f"evipath-{port}"  # a browser shares a host's cookies among its ports
        if _opens_the_app(request) and self._is_token(request.query_params.get("token", "")):
            answer = RedirectResponse("/", 303)
            answer.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return answer
        if self._is_token(request.cookies.get(cookie, "")) or self._is_token(_credential(request)):
            return None
        advice = "open /?token=TOKEN, or send the header 'Authorization: Bearer TOKEN'"
        raise HTTPException(401, f"the token is needed: {advice}", {"www-authenticate": "Bearer"})

    def _is_token(self, given: str) -> bool:
        return given.isascii() and compare_digest(given, self.token or "")


def _credential(request: Request) -> str:
    """Annif's clients set no headers, but do send the password that an address holds."""
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).decode().partition(":")[2]
    return value if scheme.lower() == "bearer" else ""


def _opens_the_app(request: Request) -> bool:
    is_framed = request.headers.get("sec-fetch-dest", "document") != "document"
    return request.method == "GET" and request.scope["path"] == "/" and not is_framed


def _check_site(request: Request) -> None:
    """A link on another site may open the app, and nothing more."""
    origin, host = request.headers.get("origin"), request.headers.get("host")
    is_foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if origin not in (None, f"http://{host}", f"https://{host}") or (
        is_foreign and not _opens_the_app(request)
    ):
        raise HTTPException(403, "requests from other sites are refused")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"the request is over the limit of {limit // MIB:,} MiB")


def _limited(receive: Receive, limit: int) -> Receive:
    """A chunked body states no length, so it is counted as it comes."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size, limit)
        return message

    return counted


def _with_headers(send: Send, path: str) -> Send:
    # An explanation page is one file, with its script inside.
    policy = _POLICY + "; script-src 'self' 'unsafe-inline'" * path.startswith("/app/")

    async def sent(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in (*_HEADERS.items(), ("content-security-policy", policy)):
                headers.setdefault(name, value)
        await send(message)

    return sent
