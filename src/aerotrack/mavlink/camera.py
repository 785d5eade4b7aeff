"""The camera protocol: heartbeats, capabilities, tracking commands and the tracking status."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from pymavlink.dialects.v20 import common as mav

from aerotrack.core.boxes import Box
from aerotrack.mavlink.link import Link
from aerotrack.mavlink.pursuit import Order, Pursuit

_HEARTBEAT_SECONDS = 1.0
# Between tracking statuses: by default, and at the least.
_STATUS_SECONDS = 0.1
_QUICKEST_SECONDS = 0.01
_TRACKING = mav.CAMERA_CAP_FLAGS_HAS_TRACKING_POINT | mav.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE
# Older QGroundControl hides its tracking button from a camera that captures nothing. So this one is a video camera with
# no storage, and answers as such.
_CAPABILITIES = _TRACKING | mav.CAMERA_CAP_FLAGS_CAPTURE_VIDEO
_STATUS = mav.MAVLINK_MSG_ID_CAMERA_TRACKING_IMAGE_STATUS
# The commands that came before MAV_CMD_REQUEST_MESSAGE, and the message that each asks for.
_OLDER_REQUESTS = {
    mav.MAV_CMD_REQUEST_CAMERA_INFORMATION: mav.MAVLINK_MSG_ID_CAMERA_INFORMATION,
    mav.MAV_CMD_REQUEST_CAMERA_SETTINGS: mav.MAVLINK_MSG_ID_CAMERA_SETTINGS,
    mav.MAV_CMD_REQUEST_STORAGE_INFORMATION: mav.MAVLINK_MSG_ID_STORAGE_INFORMATION,
    mav.MAV_CMD_REQUEST_CAMERA_CAPTURE_STATUS: mav.MAVLINK_MSG_ID_CAMERA_CAPTURE_STATUS,
}
# Sent to every component, these are for a camera that can record. A refusal from here would pass for that one's.
_RECORDING = mav.MAV_CMD_VIDEO_START_CAPTURE, mav.MAV_CMD_VIDEO_STOP_CAPTURE
_BROADCAST = 0
# A status's point, radius and rectangle, where there is no box.
_NO_PLACE = [math.nan] * 7


class TrackingCamera:
    """Answers a ground station, and passes its orders to the pursuit."""

    def __init__(self, link: Link, pursuit: Pursuit) -> None:
        self._link = link
        self._out = link.protocol
        self._pursuit = pursuit
        self._started = time.monotonic()
        self._status_interval = _STATUS_SECONDS
        self._status_muted = False
        self._senders: dict[float, Callable[[], None]] = {
            _STATUS: self._send_status,
            mav.MAVLINK_MSG_ID_CAMERA_INFORMATION: self._send_information,
            mav.MAVLINK_MSG_ID_CAMERA_SETTINGS: self._send_settings,
            mav.MAVLINK_MSG_ID_STORAGE_INFORMATION: self._send_storage,
            mav.MAVLINK_MSG_ID_CAMERA_CAPTURE_STATUS: self._send_capture_status,
        }
        """By the id of their message."""
        self._replies: list[Callable[[], None]] = []
        """What a command asked for. It is sent after the acknowledgement."""

    def serve(self) -> None:
        """Until the source ends. Heartbeats and answers go on while it is quiet."""
        last_heartbeat = -math.inf
        last_status = -math.inf
        self._pursuit.start()
        try:
            while self._pursuit.is_alive():
                now = time.monotonic()
                if now - last_heartbeat >= _HEARTBEAT_SECONDS:
                    last_heartbeat = now
                    self._out.heartbeat_send(mav.MAV_TYPE_CAMERA, mav.MAV_AUTOPILOT_INVALID, 0, 0, mav.MAV_STATE_ACTIVE)
                status_is_due = not self._status_muted and now - last_status >= self._status_interval
                if status_is_due and self._pursuit.sight():
                    last_status = now
                    self._send_status()
                for message in self._link.receive():
                    self._answer(message)
        finally:
            self._pursuit.stopping.set()
            self._pursuit.join(1)
        if self._pursuit.failure:
            raise self._pursuit.failure

    def _answer(self, message: Any) -> None:
        if message.get_type() not in ("COMMAND_LONG", "COMMAND_INT"):
            return
        if message.target_system not in (_BROADCAST, self._link.system):
            return
        if message.target_component not in (_BROADCAST, self._link.component):
            return
        if message.target_component == _BROADCAST and message.command in _RECORDING:
            return
        result = self._obey(message.command, [message.param1, message.param2, message.param3, message.param4])
        may_be_the_autopilots = result == mav.MAV_RESULT_UNSUPPORTED and message.target_component == _BROADCAST
        if not may_be_the_autopilots:
            sender = message.get_srcSystem(), message.get_srcComponent()
            self._out.command_ack_send(message.command, result, 0, 0, *sender)
        while self._replies:
            self._replies.pop()()

    def _obey(self, command: int, values: Sequence[float]) -> int:
        """Return the MAV_RESULT."""
        first, second, third, fourth = values
        match command:
            case mav.MAV_CMD_CAMERA_TRACK_POINT:
                return self._pursue(Order((first, second)), values[:2])
            case mav.MAV_CMD_CAMERA_TRACK_RECTANGLE if first == third or second == fourth:
                return mav.MAV_RESULT_DENIED
            case mav.MAV_CMD_CAMERA_TRACK_RECTANGLE:
                left, right = sorted((first, third))
                top, bottom = sorted((second, fourth))
                return self._pursue(Order((left, top), (right, bottom)), values)
            case mav.MAV_CMD_CAMERA_STOP_TRACKING:
                self._pursuit.order = None
                self._replies.append(self._send_status)
            case mav.MAV_CMD_REQUEST_MESSAGE if first in self._senders:
                self._replies.append(self._senders[first])
            case _ if command in _OLDER_REQUESTS:
                self._replies.append(self._senders[_OLDER_REQUESTS[command]])
            case mav.MAV_CMD_SET_MESSAGE_INTERVAL if first == _STATUS and math.isfinite(second):
                self._set_status_interval(microseconds=second)
            case mav.MAV_CMD_VIDEO_START_CAPTURE:
                self._replies.append(self._send_storage)
                return mav.MAV_RESULT_FAILED
            case mav.MAV_CMD_VIDEO_STOP_CAPTURE:
                self._replies.append(self._send_capture_status)
            case _:
                return mav.MAV_RESULT_UNSUPPORTED
        return mav.MAV_RESULT_ACCEPTED

    def _pursue(self, order: Order, shares: Sequence[float]) -> int:
        if not all(0 <= share <= 1 for share in shares):
            return mav.MAV_RESULT_DENIED
        if not any(self._pursuit.frame_size):  # No frame has come yet.
            return mav.MAV_RESULT_TEMPORARILY_REJECTED
        self._pursuit.order = order
        self._status_muted = False  # Some ground stations mute it when they stop tracking, and never ask again.
        return mav.MAV_RESULT_ACCEPTED

    def _set_status_interval(self, microseconds: float) -> None:
        """A ground station sends -1 for never, and 0 for the default."""
        self._status_muted = microseconds < 0
        if microseconds == 0:
            self._status_interval = _STATUS_SECONDS
        elif microseconds > 0:
            self._status_interval = max(microseconds / 1e6, _QUICKEST_SECONDS)

    def _milliseconds_up(self) -> int:
        return int((time.monotonic() - self._started) * 1e3) % 2**32

    def _send_information(self) -> None:
        name = b"aerotrack".ljust(32, b"\0")
        width, height = self._pursuit.frame_size
        self._out.camera_information_send(
            time_boot_ms=self._milliseconds_up(),
            vendor_name=name,
            model_name=name,
            firmware_version=0,
            focal_length=math.nan,
            sensor_size_h=math.nan,
            sensor_size_v=math.nan,
            resolution_h=width,
            resolution_v=height,
            lens_id=0,
            flags=_CAPABILITIES,
            cam_definition_version=0,
            cam_definition_uri=b"",
        )

    def _send_settings(self) -> None:
        self._out.camera_settings_send(
            time_boot_ms=self._milliseconds_up(), mode_id=mav.CAMERA_MODE_VIDEO, zoomLevel=math.nan, focusLevel=math.nan
        )

    def _send_storage(self) -> None:
        self._out.storage_information_send(
            time_boot_ms=self._milliseconds_up(),
            storage_id=1,
            storage_count=1,
            status=mav.STORAGE_STATUS_EMPTY,  # The protocol's word for missing.
            total_capacity=0,
            used_capacity=0,
            available_capacity=0,
            read_speed=0,
            write_speed=0,
        )

    def _send_capture_status(self) -> None:
        """Always idle."""
        self._out.camera_capture_status_send(
            time_boot_ms=self._milliseconds_up(),
            image_status=0,
            video_status=0,
            image_interval=0,
            recording_time_ms=0,
            available_capacity=0,
        )

    def _send_status(self) -> None:
        send = self._out.camera_tracking_image_status_send
        sight = self._pursuit.sight()
        if sight is None:
            send(mav.CAMERA_TRACKING_STATUS_FLAGS_IDLE, mav.CAMERA_TRACKING_MODE_NONE, 0, *_NO_PLACE)
            return
        mode = mav.CAMERA_TRACKING_MODE_RECTANGLE if sight.order.far_corner else mav.CAMERA_TRACKING_MODE_POINT
        if sight.box is None:
            send(mav.CAMERA_TRACKING_STATUS_FLAGS_ERROR, mode, 0, *_NO_PLACE)
            return
        place = _place_of(sight.box, self._pursuit.frame_size)
        send(mav.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE, mode, mav.CAMERA_TRACKING_TARGET_DATA_IN_STATUS, *place)


def _place_of(box: Box, frame_size: tuple[int, int]) -> list[float]:
    """The point, its radius and the rectangle's corners, as shares of the frame."""
    width, height = frame_size
    x, y = box.centre
    point = x / width, y / height, max(box.size) / 2 / width
    rectangle = box.x / width, box.y / height, (box.x + box.w) / width, (box.y + box.h) / height
    return [min(max(share, 0), 1) for share in (*point, *rectangle)]
