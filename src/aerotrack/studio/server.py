"""The HTTP side of the studio. Every path begins with the launch's token."""

import hmac
import re
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.studio.live import LiveSession
from aerotrack.studio.requests import Command
from aerotrack.studio.session import Session

# Any port, because a tunnel's end need not have the server's.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_MOST_BYTES = 2**14
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    """Lets in only short requests that hold the token and come from our own page, and sets the guarding headers."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._refusal(scope) or self._app
        await answer(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        own_origin = f"http://{host}"
        is_local = _LOOPBACK.fullmatch(host) and headers.get("origin", own_origin) == own_origin
        given_token = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        if not (is_local and hmac.compare_digest(given_token, self._token)):
            return PlainTextResponse("Open the address that aerotrack studio printed.", 403)
        if "transfer-encoding" in headers or int(headers.get("content-length", "0")) > _MOST_BYTES:
            return PlainTextResponse("The request is too long.", 413)
        return None


def application(session: Session | LiveSession, token: str) -> Starlette:
    """The routes. Those that are not `async` run on a pool of threads."""

    def as_json(content: object) -> Response:
        return Response(msgspec.json.encode(content), media_type="application/json")

    def picture(request: Request) -> Response:
        """The boxes travel with their frame, so the page cannot pair them wrongly."""
        jpeg, about = session.picture(request.path_params.get("frame"), request.path_params["id"])
        head = msgspec.json.encode(about)
        return Response(len(head).to_bytes(4) + head + jpeg, media_type="application/octet-stream")

    async def obey(request: Request) -> Response:
        await run_in_threadpool(session.obey, msgspec.json.decode(await request.body(), type=Command))
        return as_json(await run_in_threadpool(session.state))

    def doubt(request: Request) -> Response:
        return as_json(session.doubt(request.path_params["frame"], backwards=request.path_params["way"] == "back"))

    def export(request: Request) -> Response:
        return as_json(session.download(request.path_params["kind"]))

    def downloaded(_: Request) -> Response:
        path = session.downloaded()
        return FileResponse(path, filename=path.name) if path else PlainTextResponse("Nothing was exported.", 404)

    def refuse(_: Request, error: Exception) -> Response:
        return PlainTextResponse(str(error), 400)

    routes = [
        Route("/state", lambda _: as_json(session.state())),
        Route("/picture/{id:int}/latest", picture),
        Route("/picture/{id:int}/{frame:int}", picture),
        Route("/doubt/{frame:int}/{way}", doubt),
        Route("/command", obey, methods=["POST"]),
        Route("/export/{kind}", export, methods=["POST"]),
        Route("/download", downloaded),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    handlers = dict.fromkeys((AerotrackError, msgspec.DecodeError, UnicodeDecodeError), refuse)
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=[Middleware(Gate, token=token)],
        exception_handlers=handlers,
    )


def serve(session: Session | LiveSession, port: int, announce: Callable[[str], None]) -> None:
    """On loopback only, until Ctrl-C."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token = secrets.token_urlsafe(18)
    config = uvicorn.Config(
        application(session, token),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
    uvicorn.Server(config).run([listener])
