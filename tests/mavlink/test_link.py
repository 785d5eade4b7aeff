"""Links whose peers come and go, on loopback and on pseudo-terminals."""

import os
import select
import socket
import struct
import time
from contextlib import ExitStack, closing

import pytest
from pymavlink.dialects.v20 import common as mav

from aerotrack.core.errors import InputError
from aerotrack.mavlink import link as linking
from aerotrack.mavlink.link import Link

HEARTBEAT = mav.MAVLink_heartbeat_message(mav.MAV_TYPE_GCS, 0, 0, 0, 0, 3).pack(mav.MAVLink(None, 255, 190))
HALF_A_LONG_MESSAGE = b"\xfd\xf0\x00\x00\x00\x01\x01"


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setattr(linking, "_RETRY_SECONDS", 0.02)
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def link_to(stack):
    return lambda address: stack.enter_context(closing(Link(address, 1, 100)))


def turn(link):
    """One round of the camera's loop."""
    link.protocol.heartbeat_send(mav.MAV_TYPE_CAMERA, 0, 0, 0, 0)
    return link.receive()


def run_until_readable(link, peer):
    deadline = time.monotonic() + 60
    while not select.select([peer], [], [], 0)[0]:
        assert time.monotonic() < deadline
        turn(link)


def hear(link):
    deadline = time.monotonic() + 60
    while not (messages := turn(link)):
        assert time.monotonic() < deadline
    assert [message.type for message in messages] == [mav.MAV_TYPE_GCS]


def talk(link, descriptor):
    """A message passes each way."""
    run_until_readable(link, descriptor)
    assert mav.MAVLink(None).parse_buffer(os.read(descriptor, 4096))[0].type == mav.MAV_TYPE_CAMERA
    os.write(descriptor, HEARTBEAT)
    hear(link)


def idle(link):
    """Each round with no peer waits, but for the few that find out."""
    started = time.monotonic()
    for _ in range(20):
        assert turn(link) == []
    assert time.monotonic() - started > 0.05


@pytest.mark.parametrize("leaving", ["closes", "resets", "breaks off a message"])
def test_a_tcp_peer_starts_late_and_restarts(link_to, free_port, caplog, capsys, leaving):
    port = free_port()
    link = link_to(f"tcp:127.0.0.1:{port}")
    for _ in range(2):
        idle(link)
        with socket.create_server(("127.0.0.1", port)) as server:
            run_until_readable(link, server)
            with server.accept()[0] as peer:
                talk(link, peer.fileno())
                if leaving == "resets":
                    peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                if leaving == "breaks off a message":
                    peer.send(HALF_A_LONG_MESSAGE)
                    link.receive()
    assert ["is up" in message for message in caplog.messages] == [False, True, False, True]
    assert capsys.readouterr() == ("", "")


def test_a_tunnel_that_keeps_hanging_up_is_named_once(link_to, caplog):
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = link_to(f"tcp:127.0.0.1:{server.getsockname()[1]}")
        for _ in range(4):
            run_until_readable(link, server)
            server.accept()[0].close()
    assert len(caplog.messages) == 1


def test_tcpin_serves_whoever_comes_though_another_has_gone_silent(link_to, free_port):
    port = free_port()
    link = link_to(f"tcpin:127.0.0.1:{port}")
    with socket.create_connection(("127.0.0.1", port)) as silent:
        silent.send(HALF_A_LONG_MESSAGE)
        for _ in range(2):
            with socket.create_connection(("127.0.0.1", port)) as peer:
                talk(link, peer.fileno())
            idle(link)


def test_udpin_answers_a_peer_that_restarts_on_another_port(link_to, free_port):
    port = free_port(socket.SOCK_DGRAM)
    link = link_to(f"udpin:127.0.0.1:{port}")
    for _ in range(2):
        with socket.socket(type=socket.SOCK_DGRAM) as peer:
            peer.connect(("127.0.0.1", port))
            peer.send(HEARTBEAT)
            hear(link)
            talk(link, peer.fileno())
        idle(link)


def test_udpout_leaves_the_stations_port_free_on_windows_too(link_to, free_port, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    port = free_port(socket.SOCK_DGRAM)
    link = link_to(f"udpout:127.0.0.1:{port}")
    for _ in range(2):
        idle(link)
        with socket.socket(type=socket.SOCK_DGRAM) as station:
            station.bind(("127.0.0.1", port))
            run_until_readable(link, station)
            station.sendto(HEARTBEAT, station.recvfrom(999)[1])
            hear(link)


@pytest.mark.parametrize(
    ("name", "baud"),
    [("pci-0000:00:14.0-usb-0:1:1.0-port0", ",57600"), ("usb-Hex_Cube+_3A-if00", ""), ("radio, left.log", ",921600")],
)
def test_a_serial_device_is_unplugged_and_comes_back(link_to, tmp_path, caplog, name, baud):
    device = tmp_path / name
    link = None
    for _ in range(2):
        far_end, near_end = os.openpty()
        device.symlink_to(os.ttyname(near_end))
        link = link or link_to(f"{device}{baud}")
        talk(link, far_end)
        device.unlink()
        os.close(near_end)
        os.close(far_end)
        idle(link)
    assert ["is up" in message for message in caplog.messages] == [False, True, False]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("/dev/serial/by-path/absent-usb-0:1:1.0-port0,57600", "No such file"),
        ("/dev/serial/absent,0", "A link is like"),
        ("tcp:127.0.0.1:70000", "from 1 to 65535"),
        ("tcp:127.0.0.1", "A link is like"),
        ("", "A link is like"),
    ],
)
def test_a_bad_link_is_named(address, cause):
    with pytest.raises(InputError, match=cause):
        Link(address, 1, 100)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="in use"):
        Link(f"tcpin:127.0.0.1:{taken.getsockname()[1]}", 1, 100)
