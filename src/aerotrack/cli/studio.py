"""`aerotrack studio`."""

import math
import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, cast
from urllib.parse import urlsplit

import typer

from aerotrack.cli import options, writing
from aerotrack.cli.console import is_terminal, say
from aerotrack.io.sources.timeouts import TIMEOUT_SECONDS


def studio(
    source: options.SourceName,
    work: Annotated[
        Path | None, typer.Option(help="Where the work is saved. Without it, a file in this folder.")
    ] = None,
    tracker: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to begin with. Saved work keeps its own.")
    ] = None,
    assignments: options.Assignments = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On loopback. Without it, a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, where there is a display.")] = True,
    fps: writing.Fps = None,
    timeout: options.Timeout = TIMEOUT_SECONDS,
    give_up: options.GiveUp = math.inf,
) -> None:
    """Draw boxes, watch their tracks and correct them, on a local page."""
    import webbrowser

    from aerotrack.io.sources.live import LiveSource
    from aerotrack.io.sources.opening import open_source
    from aerotrack.studio.live.session import LiveSession
    from aerotrack.studio.server import serve
    from aerotrack.studio.session import Session

    def announce(address: str) -> None:
        print(address, flush=True)
        number = urlsplit(address).port
        say(f"Open that address; Ctrl-C stops. From elsewhere, run: ssh -L {number}:127.0.0.1:{number} HOST")
        has_display = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if browser and has_display and is_terminal(sys.stdout):
            webbrowser.open(address)

    frames = open_source(source, fps, timeout, give_up)
    settings = options.parse_assignments(assignments)
    session: Session | LiveSession
    if isinstance(frames, LiveSource):
        say(f"Waiting for the first frame of {frames.name}.")

        def reopen() -> LiveSource:
            return cast(LiveSource, open_source(source, fps, timeout, give_up))

        session = LiveSession(frames, tracker, settings, reopen if give_up == math.inf else None)
    else:
        session = Session(frames, Path(source), work, tracker, settings, fps)
        say(f"The work is saved in {session.store.path}")
    with closing(session), suppress(KeyboardInterrupt):
        serve(session, port, announce)
