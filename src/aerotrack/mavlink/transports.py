"""The sockets and the serial port that carry MAVLink. Each raises OSError when it breaks.

pymavlink's own print a line for every read once a TCP peer has left, take a device with a colon in its name for a UDP
address, and on Windows bind the port that they send to.
"""

import select
import socket
import sys
from collections import deque
from contextlib import suppress
from typing import Any, Protocol

import serial  # type: ignore[import-untyped]
from pymavlink.dialects.v20 import common

POLL_SECONDS = 0.01
"""The longest that `receive` waits."""

Endpoint = tuple[str, int]

_READ_BYTES = 2**16  # The largest datagram fits.
# A peer that takes this long to accept a connection, or the bytes that were sent, counts as gone.
_PATIENCE_SECONDS = 5
# A port that listens serves the latest so many peers. Those that vanish without a word are pushed out in time.
_MOST_PEERS = 16


class Transport(Protocol):
    """One opening of a link."""

    def receive(self) -> list[Any]:
        """The messages that have come."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class _Parser:
    """Each stream of bytes has its own, so that half a message from one cannot spoil the next from another."""

    def __init__(self) -> None:
        self._protocol = common.MAVLink(None)
        self._protocol.robust_parsing = True

    def messages(self, data: bytes) -> list[Any]:
        return self._protocol.parse_buffer(data) or []


class SerialPort:
    """A device's name may hold any character."""

    def __init__(self, device: str, baud: int) -> None:
        self._port = serial.Serial(device, baud, timeout=POLL_SECONDS, write_timeout=_PATIENCE_SECONDS)
        self._parser = _Parser()

    def receive(self) -> list[Any]:
        return self._parser.messages(self._port.read(_READ_BYTES))

    def write(self, data: bytes) -> None:
        self._port.write(data)

    def close(self) -> None:
        self._port.close()


class TcpStream:
    """A connection, whichever side made it."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._parser = _Parser()
        connection.setblocking(False)  # A peer that stops reading then breaks its connection, and holds up no other.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if sys.platform == "linux":  # It would go on trying a peer that has lost its power for a quarter of an hour.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _PATIENCE_SECONDS * 1000)

    def receive(self) -> list[Any]:
        if not _readable([self.connection]):
            return []
        data = self.connection.recv(_READ_BYTES)
        if not data:
            raise ConnectionError("the peer closed the connection")
        return self._parser.messages(data)

    def write(self, data: bytes) -> None:
        self.connection.sendall(data)

    def close(self) -> None:
        self.connection.close()


def tcp_client(peer: Endpoint) -> TcpStream:
    return TcpStream(socket.create_connection(peer, _PATIENCE_SECONDS))


class TcpServer:
    """Peers come and go, and each gets every message."""

    def __init__(self, own: Endpoint) -> None:
        self._listener = socket.create_server(own)
        self._listener.setblocking(False)
        self._streams: list[TcpStream] = []

    def receive(self) -> list[Any]:
        ready = _readable([self._listener, *(stream.connection for stream in self._streams)])
        messages = []
        for stream in [stream for stream in self._streams if stream.connection in ready]:
            try:
                messages += stream.receive()
            except OSError:
                self._drop(stream)
        if self._listener in ready:
            self._accept()
        return messages

    def write(self, data: bytes) -> None:
        for stream in list(self._streams):
            try:
                stream.write(data)
            except OSError:
                self._drop(stream)

    def close(self) -> None:
        for stream in self._streams:
            stream.close()
        self._listener.close()

    def _accept(self) -> None:
        with suppress(BlockingIOError, ConnectionError):  # It has left already.
            connection, _ = self._listener.accept()
            self._streams.append(TcpStream(connection))
        if len(self._streams) > _MOST_PEERS:
            self._drop(self._streams[0])

    def _drop(self, stream: TcpStream) -> None:
        self._streams.remove(stream)
        stream.close()


class _Datagrams:
    """The receiving half of a UDP socket. It hears anyone, since a peer may answer from another port."""

    def __init__(self, own: Endpoint) -> None:
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._parser = _Parser()
        try:
            self._socket.bind(own)
        except OSError:
            self._socket.close()
            raise

    def receive(self) -> list[Any]:
        if not _readable([self._socket]):
            return []
        try:
            data, sender = self._socket.recvfrom(_READ_BYTES)
        except (BlockingIOError, ConnectionResetError):  # A bad checksum, or Windows' word that nobody listened.
            return []
        self._heard_from(sender)
        return self._parser.messages(data)

    def close(self) -> None:
        self._socket.close()

    def _heard_from(self, sender: Endpoint) -> None:
        pass


class UdpClient(_Datagrams):
    """Sends to one peer from any free port, so that the peer's own stays free on this machine too."""

    def __init__(self, peer: Endpoint) -> None:
        host, port = peer
        self._peer = socket.gethostbyname(host), port
        super().__init__(("", 0))

    def write(self, data: bytes) -> None:
        self._socket.sendto(data, self._peer)


class UdpServer(_Datagrams):
    """Sends to those that it has heard from."""

    def __init__(self, own: Endpoint) -> None:
        super().__init__(own)
        self._peers: deque[Endpoint] = deque(maxlen=_MOST_PEERS)

    def write(self, data: bytes) -> None:
        for peer in self._peers:
            with suppress(OSError):  # One that is out of reach must not silence the others.
                self._socket.sendto(data, peer)

    def _heard_from(self, sender: Endpoint) -> None:
        if sender in self._peers:
            self._peers.remove(sender)
        self._peers.append(sender)


def _readable(sockets: list[socket.socket]) -> list[socket.socket]:
    ready, _, _ = select.select(sockets, [], [], POLL_SECONDS)
    return ready
