"""A MAVLink 2 link that outlasts its peer: whenever it breaks, it is opened again."""

import logging
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pymavlink.dialects.v20 import common

from aerotrack.core.errors import InputError
from aerotrack.mavlink import transports
from aerotrack.mavlink.transports import Endpoint, Transport

_NETWORK_TRANSPORTS: dict[str, Callable[[Endpoint], Transport]] = {
    "udpout": transports.UdpClient,
    "udpin": transports.UdpServer,
    "udp": transports.UdpServer,
    "tcp": transports.tcp_client,
    "tcpin": transports.TcpServer,
}
# These name a peer, which may come up later. The others name a port or a device here, which must open at the start.
_OUTGOING = "udpout:", "tcp:"

_NETWORK_ADDRESS = re.compile(rf"({'|'.join(_NETWORK_TRANSPORTS)}):((?:[\w-]{{1,63}}\.)*[\w-]{{1,63}}\.?):(\d{{1,5}})")
_SERIAL_ADDRESS = re.compile(r"(.+?)(?:,(\d{1,8}))?", re.DOTALL)
_DEVICE_NAME = re.compile(r"/dev/.+|COM\d+")
_PORTS = range(1, 2**16)
_DEFAULT_BAUD = 115200  # As in pymavlink.

# Between tries to open a link that is down: as often as a heartbeat.
_RETRY_SECONDS = 1.0


class Link:
    """Send through its `protocol`, which has a method for each message. What is sent while it is down is lost."""

    def __init__(self, address: str, system: int, component: int) -> None:
        self._open = _opener_for(address)
        if not (1 <= system <= 255 and 1 <= component <= 255):
            raise InputError("The system and component ids must be from 1 to 255.")
        self.system = system
        self.component = component
        self.protocol = common.MAVLink(self, system, component)
        self._address = address
        self._transport: Transport | None = None
        self._next_try = 0.0
        self._said_down = False
        try:
            self._transport = self._open()
        except (OSError, ValueError) as error:
            if not (isinstance(error, OSError) and address.startswith(_OUTGOING)):
                raise InputError(f"Cannot open the link {address}: {_cause(error)}.") from error
            self._break(error)

    def receive(self) -> list[Any]:
        """The messages that have come, after a short wait if there are none."""
        if self._transport is None and time.monotonic() < self._next_try:
            time.sleep(transports.POLL_SECONDS)
            return []
        try:
            self._transport = self._transport or self._open()
            messages = self._transport.receive()
        except OSError as error:
            self._break(error)
            return []
        # Opening proves nothing: a tunnel accepts, and hangs up, while the peer behind it is down.
        if messages and self._said_down:
            self._said_down = False
            logging.getLogger("aerotrack").warning("The link %s is up.", self._address)
        return messages

    def write(self, data: bytes) -> None:
        """For `protocol`."""
        if self._transport is None:
            return
        try:
            self._transport.write(data)
        except OSError as error:
            self._break(error)

    def close(self) -> None:
        if self._transport is not None:
            self._transport.close()
        self._transport = None

    def _break(self, error: OSError) -> None:
        self.close()
        self._next_try = time.monotonic() + _RETRY_SECONDS
        if not self._said_down:
            self._said_down = True
            notice = "The link %s is down: %s. Trying it every second."
            logging.getLogger("aerotrack").warning(notice, self._address, _cause(error))


def _opener_for(address: str) -> Callable[[], Transport]:
    if network := _NETWORK_ADDRESS.fullmatch(address):
        kind, host, port = network.groups()
        if int(port) not in _PORTS:
            raise InputError(f"The port in {address} must be from {_PORTS[0]} to {_PORTS[-1]}.")
        return partial(_NETWORK_TRANSPORTS[kind], (host, int(port)))
    if wired := _SERIAL_ADDRESS.fullmatch(address):
        device = wired[1]
        baud = int(wired[2] or _DEFAULT_BAUD)
        is_device = _DEVICE_NAME.fullmatch(device) or Path(device).is_char_device()
        if is_device and baud > 0:
            return partial(transports.SerialPort, device, baud)
    raise InputError(f"A link is like udpout:HOST:14550, tcp:HOST:5760 or /dev/ttyUSB0,57600, not {address!r}.")


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
