"""A pymavlink ground station on loopback. Its generated dialect is the protocol's definition."""

import math
import socket
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from pymavlink.dialects.v20 import common as mav

from aerotrack.core.boxes import overlap


class Station:
    def __init__(self, link):
        self.link, self.protocol, self.inbox, self.heard = link, mav.MAVLink(self, 255, 190), [], set()

    def write(self, data):
        self.link.sendto(data, self.camera)

    def wait(self, kind, condition=lambda message: True):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            while not self.inbox:
                data, self.camera = self.link.recvfrom(4096)
                self.inbox += self.protocol.parse_buffer(data)
            message = self.inbox.pop(0)
            self.heard.add(message.get_type())
            if message.get_type() == kind and condition(message):
                return message
        raise TimeoutError(kind)

    def send(self, command, *values, component=100):
        self.protocol.command_long_send(1, component, command, 0, *values, *[0] * (7 - len(values)))

    def command(self, command, *values):
        self.send(command, *values)
        answer = self.wait("COMMAND_ACK")
        assert (answer.command, answer.target_system, answer.target_component) == (command, 255, 190)
        return answer.result


@pytest.fixture
def station(images, tmp_path):
    cv2.imwrite(str(tmp_path / "0.jpg"), images[0])
    for number in range(1, 3000):
        (tmp_path / f"{number}.jpg").symlink_to("0.jpg")
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        link.bind(("127.0.0.1", 0))
        link.settimeout(60)
        arguments = [
            "mavlink",
            tmp_path,
            "--connect",
            f"udpout:127.0.0.1:{link.getsockname()[1]}",
            "--tracker",
            "dartcf",
        ]
        with subprocess.Popen([sys.executable, "-m", "aerotrack", *arguments]) as camera:
            yield Station(link)
            camera.kill()


def test_a_ground_station_finds_the_camera_and_tracks_with_it(station, scene):
    beat = station.wait("HEARTBEAT")
    assert (beat.type, beat.autopilot) == (mav.MAV_TYPE_CAMERA, mav.MAV_AUTOPILOT_INVALID)
    assert beat.get_srcComponent() == mav.MAV_COMP_ID_CAMERA
    station.wait("HEARTBEAT")
    assert (
        station.command(mav.MAV_CMD_REQUEST_MESSAGE, mav.MAVLINK_MSG_ID_CAMERA_INFORMATION) == mav.MAV_RESULT_ACCEPTED
    )
    about = station.wait("CAMERA_INFORMATION")
    tracking = mav.CAMERA_CAP_FLAGS_HAS_TRACKING_POINT | mav.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE
    assert about.flags == tracking | mav.CAMERA_CAP_FLAGS_CAPTURE_VIDEO
    assert (about.resolution_h, about.resolution_v) == (640, 360)

    x, y, w, h = truth = np.divide(scene.box(0), (640, 360) * 2)
    for mode, command, values in [
        (mav.CAMERA_TRACKING_MODE_RECTANGLE, mav.MAV_CMD_CAMERA_TRACK_RECTANGLE, (x, y, x + w, y + h)),
        (mav.CAMERA_TRACKING_MODE_POINT, mav.MAV_CMD_CAMERA_TRACK_POINT, (x + w / 2, y + h / 2, 0.05)),
    ]:
        assert station.command(command, *values) == mav.MAV_RESULT_ACCEPTED
        for _ in range(3):
            s = station.wait("CAMERA_TRACKING_IMAGE_STATUS")
            assert (s.tracking_status, s.tracking_mode) == (mav.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE, mode)
            assert s.target_data == mav.CAMERA_TRACKING_TARGET_DATA_IN_STATUS
            assert (s.point_x, s.point_y) == pytest.approx((x + w / 2, y + h / 2), abs=0.01)
            box = s.rec_top_x, s.rec_top_y, s.rec_bottom_x - s.rec_top_x, s.rec_bottom_y - s.rec_top_y
            assert overlap(box, truth) > 0.5

    station.send(mav.MAV_CMD_CAMERA_STOP_TRACKING, component=101)
    station.send(mav.MAV_CMD_NAV_TAKEOFF, component=0)
    station.write(b"\xfd\x01 not a message at all")
    assert station.command(mav.MAV_CMD_CAMERA_TRACK_POINT, math.nan, 0.5) == mav.MAV_RESULT_DENIED
    assert station.command(mav.MAV_CMD_CAMERA_TRACK_RECTANGLE, 0.1, 0.1, 0.1, 0.5) == mav.MAV_RESULT_DENIED
    assert station.command(mav.MAV_CMD_NAV_TAKEOFF) == mav.MAV_RESULT_UNSUPPORTED
    assert station.command(mav.MAV_CMD_SET_MESSAGE_INTERVAL, 275, 20_000) == mav.MAV_RESULT_ACCEPTED
    assert station.wait("CAMERA_TRACKING_IMAGE_STATUS").tracking_status == mav.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE
    assert station.command(mav.MAV_CMD_CAMERA_STOP_TRACKING) == mav.MAV_RESULT_ACCEPTED
    assert station.wait("CAMERA_TRACKING_IMAGE_STATUS").tracking_status == mav.CAMERA_TRACKING_STATUS_FLAGS_IDLE
    assert station.heard == {"HEARTBEAT", "COMMAND_ACK", "CAMERA_INFORMATION", "CAMERA_TRACKING_IMAGE_STATUS"}


def test_what_the_capture_flag_invites_is_answered(station):
    station.wait("HEARTBEAT")
    for kind, field, value in [
        ("CAMERA_SETTINGS", "mode_id", mav.CAMERA_MODE_VIDEO),
        ("STORAGE_INFORMATION", "status", mav.STORAGE_STATUS_EMPTY),
        ("CAMERA_CAPTURE_STATUS", "video_status", 0),
    ]:
        present_request = mav.MAV_CMD_REQUEST_MESSAGE, getattr(mav, f"MAVLINK_MSG_ID_{kind}")
        for request in present_request, (getattr(mav, f"MAV_CMD_REQUEST_{kind}"), 1):
            assert station.command(*request) == mav.MAV_RESULT_ACCEPTED
            assert getattr(station.wait(kind), field) == value
    assert station.command(mav.MAV_CMD_VIDEO_START_CAPTURE) == mav.MAV_RESULT_FAILED
    station.send(mav.MAV_CMD_VIDEO_START_CAPTURE, component=0)  # It is for another camera, and gets no answer.
    assert station.command(mav.MAV_CMD_VIDEO_STOP_CAPTURE) == mav.MAV_RESULT_ACCEPTED


def test_each_new_target_has_a_status_though_the_last_was_muted(station):
    point = mav.MAV_CMD_CAMERA_TRACK_POINT, 0.5, 0.5
    rectangle = mav.MAV_CMD_CAMERA_TRACK_RECTANGLE, 0.4, 0.4, 0.5, 0.5
    station.wait("HEARTBEAT")
    while station.command(*point) == mav.MAV_RESULT_TEMPORARILY_REJECTED:
        station.wait("HEARTBEAT")
    for order, mode in (rectangle, mav.CAMERA_TRACKING_MODE_RECTANGLE), (point, mav.CAMERA_TRACKING_MODE_POINT):
        station.command(mav.MAV_CMD_CAMERA_STOP_TRACKING)
        station.command(mav.MAV_CMD_SET_MESSAGE_INTERVAL, 275, -1)
        assert station.command(*order) == mav.MAV_RESULT_ACCEPTED
        assert station.wait("CAMERA_TRACKING_IMAGE_STATUS").tracking_mode == mode

    station.command(mav.MAV_CMD_SET_MESSAGE_INTERVAL, 275, -1)
    assert station.command(mav.MAV_CMD_CAMERA_TRACK_POINT, 2, 2) == mav.MAV_RESULT_DENIED
    station.heard.clear()
    station.wait("HEARTBEAT")
    station.wait("HEARTBEAT")
    assert station.heard == {"HEARTBEAT"}


def test_a_link_is_never_a_file(command, video):
    done = command("mavlink", video, "--connect", video, "--tracker", "dartcf")
    assert done.returncode == 1
    assert "A link is like" in done.stderr
