"""The HTTP side of the studio. Every path begins with the launch's token."""

import hmac
import mimetypes
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aerotrack.core.errors import AerotrackError, InputError, OutputError
from aerotrack.studio.faults import reported
from aerotrack.studio.live.session import LiveSession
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
# Python asks the system for these, and Windows' registry may say text/plain, which a browser will not run.
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class Gate:
    """Lets in only short requests that hold the token and come from our own page, and sets the guarding headers.

    An error that no handler expects is answered here, in words that the page can show.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._refusal(scope) or self._app
        try:
            await answer(scope, receive, send_guarded)
        except Exception as error:
            failure = PlainTextResponse(f"The studio met an unexpected error. {reported(error)}", 500)
            await failure(scope, receive, send_guarded)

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


class _Handlers:
    """Those that are not `async` run on a pool of threads."""

    def __init__(self, session: Session | LiveSession) -> None:
        self._session = session

    def picture(self, request: Request) -> Response:
        """The boxes travel with their frame, so the page cannot pair them wrongly."""
        place = request.path_params
        jpeg, about = self._session.picture(place.get("frame"), place.get("id"), request.query_params.get("tab", ""))
        head = msgspec.json.encode(about)
        return Response(len(head).to_bytes(4) + head + jpeg, media_type="application/octet-stream")

    async def obey(self, request: Request) -> Response:
        target = await run_in_threadpool(self._session.obey, msgspec.json.decode(await request.body(), type=Command))
        return _as_json(await run_in_threadpool(self._session.state) | {"id": target})

    async def obey_all(self, request: Request) -> Response:
        """What a tab had left to send as it closed. Nobody is there to read a refusal."""
        for command in msgspec.json.decode(await request.body(), type=list[Command]):
            with suppress(InputError):
                await run_in_threadpool(self._session.obey, command)
        return Response(status_code=204)

    def doubt(self, request: Request) -> Response:
        place = request.path_params
        return _as_json(self._session.doubt(place["frame"], place.get("id"), backwards=place["way"] == "back"))

    def export(self, request: Request) -> Response:
        made = self._session.export(request.path_params["kind"])
        reply = _as_json(made.path.name)
        reply.headers.update({"Location": f"../download/{made.key}", "Aerotrack-Summary": made.summary})
        return reply

    def download(self, request: Request) -> Response:
        made = self._session.download(request.path_params.get("key"))
        if made is None:
            return PlainTextResponse("There is no such export.", 404)
        return FileResponse(made.path, filename=made.path.name)


def _as_json(content: object) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")


def _refuse(_: Request, error: Exception) -> Response:
    """The page keeps an edit that could not be written, and sends it again."""
    return PlainTextResponse(str(error), 507 if isinstance(error, OutputError) else 400)


def application(session: Session | LiveSession, token: str) -> Starlette:
    """The routes."""
    for suffix, media_type in _PAGE_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    handle = _Handlers(session)
    # The id in a path is the selected target's. A new target has none yet.
    routes = [
        Route("/state", lambda _: _as_json(session.state())),
        Route("/pulse", lambda _: _as_json(session.pulse())),
        Route("/picture/latest", handle.picture),
        Route("/picture/{frame:int}", handle.picture),
        Route("/picture/{id:int}/latest", handle.picture),
        Route("/picture/{id:int}/{frame:int}", handle.picture),
        Route("/doubt/{frame:int}/{way}", handle.doubt),
        Route("/doubt/{frame:int}/{way}/{id:int}", handle.doubt),
        Route("/command", handle.obey, methods=["POST"]),
        Route("/commands", handle.obey_all, methods=["POST"]),
        Route("/export/{kind}", handle.export, methods=["POST"]),
        Route("/download", handle.download),
        Route("/download/{key}", handle.download),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    refusals = dict.fromkeys((AerotrackError, msgspec.DecodeError, UnicodeDecodeError, ClientDisconnect), _refuse)
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=[Middleware(Gate, token=token)],
        exception_handlers=refusals,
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
