"""A MAVLink 2 connection, through pymavlink."""

import re
from typing import Any

from pymavlink import mavutil
from pymavlink.dialects.v20 import common

from aerotrack.core.errors import InputError

# pymavlink takes other names for logs to replay, or even for programs to run.
_ADDRESS = re.compile(r"(udpin|udpout|udp|tcp|tcpin):[\w.-]+:\d{1,5}|(/dev/(tty|serial|cu\.)[\w./:-]*|COM\d+)(,\d+)?")
_READ_BYTES = 4096


class Link:
    """Send through its `protocol`, which has a method for each message."""

    def __init__(self, address: str, system: int, component: int) -> None:
        if not _ADDRESS.fullmatch(address):
            raise InputError(f"A link is like udpout:HOST:14550, tcp:HOST:5760 or /dev/ttyUSB0,57600, not {address!r}.")
        if not (1 <= system <= 255 and 1 <= component <= 255):
            raise InputError("The system and component ids must be from 1 to 255.")
        try:
            self._connection = mavutil.mavlink_connection(address, retries=0)
        except (OSError, OverflowError, ImportError) as error:
            raise InputError(f"Cannot open the link {address}: {error}.") from error
        self.system = system
        self.component = component
        self.protocol = common.MAVLink(self._connection, system, component)
        self.protocol.robust_parsing = True

    def receive(self, seconds: float) -> list[Any]:
        """The messages that have come, waiting this long at most."""
        data = self._connection.recv(_READ_BYTES)
        if not data and self._connection.select(seconds):
            data = self._connection.recv(_READ_BYTES)
        if not data:
            return []
        return self.protocol.parse_buffer(data) or []

    def close(self) -> None:
        self._connection.close()
