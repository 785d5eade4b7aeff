"""`aerotrack mavlink`."""

from contextlib import closing
from functools import partial
from typing import Annotated

import typer

from aerotrack.cli.console import INTERRUPTED, say
from aerotrack.cli.options import Assignments, GiveUp, SourceName, Timeout, TrackerName, announced, parse_assignments
from aerotrack.core.errors import InputError
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS


def mavlink(
    source: SourceName,
    connect: Annotated[
        str, typer.Option(metavar="LINK", help="udpout:HOST:PORT, udpin:HOST:PORT, tcp:HOST:PORT or DEVICE,BAUD.")
    ] = "udpout:127.0.0.1:14550",
    system: Annotated[int, typer.Option(help="The vehicle's system id.")] = 1,
    component: Annotated[int, typer.Option(help="This camera's component id.")] = 100,
    tracker: TrackerName = "auto",
    assignments: Assignments = None,
    timeout: Timeout = TIMEOUT_SECONDS,
    give_up: GiveUp = GIVE_UP_SECONDS,
) -> None:
    """Act as a tracking camera for a ground station. A file is played at its own pace."""
    try:
        from aerotrack.mavlink.camera import TrackingCamera
    except ModuleNotFoundError:
        remedy = 'In aerotrack\'s folder, run: pip install ".[mavlink]"'
        raise InputError(f"This needs pymavlink and pyserial. {remedy}") from None
    from aerotrack.io.sources.feeds import replay_feed
    from aerotrack.io.sources.live import LiveSource
    from aerotrack.io.sources.opening import open_source
    from aerotrack.mavlink.link import Link
    from aerotrack.mavlink.pursuit import Pursuit
    from aerotrack.trackers.registry import create

    frames = open_source(source, None, timeout, give_up)
    live = frames if isinstance(frames, LiveSource) else LiveSource(source, partial(replay_feed, frames), give_up)
    new_tracker = partial(create, announced(tracker), **parse_assignments(assignments))
    name = new_tracker().name
    with closing(Link(connect, system, component)) as link:
        say(f"Camera {system}/{component} on {connect}, with {name}. Stop it with Ctrl-C.")
        try:
            TrackingCamera(link, Pursuit(live, new_tracker)).serve()
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None
