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
_CAPABILITIES = mav.CAMERA_CAP_FLAGS_HAS_TRACKING_POINT | mav.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE
_STATUS = mav.MAVLINK_MSG_ID_CAMERA_TRACKING_IMAGE_STATUS
_INFORMATION = mav.MAVLINK_MSG_ID_CAMERA_INFORMATION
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
                status_is_due = math.isfinite(self._status_interval) and now - last_status >= self._status_interval
                if status_is_due and self._pursuit.sight():
                    last_status = now
                    self._send_status()
                for message in self._link.receive(_QUICKEST_SECONDS):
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
            case mav.MAV_CMD_REQUEST_CAMERA_INFORMATION:
                self._replies.append(self._send_information)
            case mav.MAV_CMD_REQUEST_MESSAGE if first in (_INFORMATION, _STATUS):
                self._replies.append(self._send_status if first == _STATUS else self._send_information)
            case mav.MAV_CMD_SET_MESSAGE_INTERVAL if first == _STATUS and math.isfinite(second):
                self._status_interval = _interval_of(microseconds=second)
            case _:
                return mav.MAV_RESULT_UNSUPPORTED
        return mav.MAV_RESULT_ACCEPTED

    def _pursue(self, order: Order, shares: Sequence[float]) -> int:
        if not all(0 <= share <= 1 for share in shares):
            return mav.MAV_RESULT_DENIED
        if not any(self._pursuit.frame_size):  # No frame has come yet.
            return mav.MAV_RESULT_TEMPORARILY_REJECTED
        self._pursuit.order = order
        return mav.MAV_RESULT_ACCEPTED

    def _send_information(self) -> None:
        name = b"aerotrack".ljust(32, b"\0")
        width, height = self._pursuit.frame_size
        self._out.camera_information_send(
            time_boot_ms=int((time.monotonic() - self._started) * 1e3) % 2**32,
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


def _interval_of(microseconds: float) -> float:
    """In seconds. A ground station sends -1 for never, and 0 for the default."""
    if microseconds < 0:
        return math.inf
    if microseconds == 0:
        return _STATUS_SECONDS
    return max(microseconds / 1e6, _QUICKEST_SECONDS)


def _place_of(box: Box, frame_size: tuple[int, int]) -> list[float]:
    """The point, its radius and the rectangle's corners, as shares of the frame."""
    width, height = frame_size
    x, y = box.centre
    point = x / width, y / height, max(box.size) / 2 / width
    rectangle = box.x / width, box.y / height, (box.x + box.w) / width, (box.y + box.h) / height
    return [min(max(share, 0), 1) for share in (*point, *rectangle)]
