"""The camera protocol: heartbeats, capabilities, tracking commands and the tracking status."""

import math
import time
from collections.abc import Sequence
from typing import Any

from pymavlink.dialects.v20 import common as mav

from aerotrack.mavlink.link import Link
from aerotrack.mavlink.pursuit import Order, Pursuit

_STATUS_SECONDS, _QUICKEST_SECONDS = 0.1, 0.01
_CAPABILITIES = mav.CAMERA_CAP_FLAGS_HAS_TRACKING_POINT | mav.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE
_STATUS, _INFORMATION = mav.MAVLINK_MSG_ID_CAMERA_TRACKING_IMAGE_STATUS, mav.MAVLINK_MSG_ID_CAMERA_INFORMATION


class TrackingCamera:
    def __init__(self, link: Link, pursuit: Pursuit) -> None:
        self._link, self._out, self._pursuit = link, link.protocol, pursuit
        self._started, self._interval = time.monotonic(), _STATUS_SECONDS
        self._replies: list[Any] = []

    def serve(self) -> None:
        """Until the source ends. Heartbeats and answers go on while it is quiet."""
        heartbeat = status = -math.inf
        self._pursuit.start()
        try:
            while self._pursuit.is_alive():
                if (now := time.monotonic()) >= heartbeat + 1:
                    heartbeat = now
                    self._out.heartbeat_send(mav.MAV_TYPE_CAMERA, mav.MAV_AUTOPILOT_INVALID, 0, 0, mav.MAV_STATE_ACTIVE)
                if now - status >= self._interval and math.isfinite(self._interval) and self._pursuit.sight():
                    status = now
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
        if message.target_system not in (0, self._link.system) or message.target_component not in (
            0,
            self._link.component,
        ):
            return
        result = self._obey(message.command, [message.param1, message.param2, message.param3, message.param4])
        if result != mav.MAV_RESULT_UNSUPPORTED or message.target_component:  # A broadcast may be for the autopilot.
            self._out.command_ack_send(
                message.command, result, 0, 0, message.get_srcSystem(), message.get_srcComponent()
            )
        while self._replies:
            self._replies.pop()()

    def _obey(self, command: int, values: Sequence[float]) -> int:
        first, second, third, fourth = values
        match command:
            case mav.MAV_CMD_CAMERA_TRACK_POINT:
                return self._pursue(Order((first, second)), values[:2])
            case mav.MAV_CMD_CAMERA_TRACK_RECTANGLE if first == third or second == fourth:
                return mav.MAV_RESULT_DENIED
            case mav.MAV_CMD_CAMERA_TRACK_RECTANGLE:
                (left, right), (top, bottom) = sorted((first, third)), sorted((second, fourth))
                return self._pursue(Order((left, top), (right, bottom)), values)
            case mav.MAV_CMD_CAMERA_STOP_TRACKING:
                self._pursuit.order = None
                self._replies.append(self._send_status)
            case mav.MAV_CMD_REQUEST_CAMERA_INFORMATION:
                self._replies.append(self._send_information)
            case mav.MAV_CMD_REQUEST_MESSAGE if first in (_INFORMATION, _STATUS):
                self._replies.append(self._send_status if first == _STATUS else self._send_information)
            case mav.MAV_CMD_SET_MESSAGE_INTERVAL if first == _STATUS and math.isfinite(second):
                self._interval = math.inf if second < 0 else max(second / 1e6 or _STATUS_SECONDS, _QUICKEST_SECONDS)
            case _:
                return mav.MAV_RESULT_UNSUPPORTED
        return mav.MAV_RESULT_ACCEPTED

    def _pursue(self, order: Order, shares: Sequence[float]) -> int:
        if not all(0 <= share <= 1 for share in shares):
            return mav.MAV_RESULT_DENIED
        if not any(self._pursuit.frame_size):
            return mav.MAV_RESULT_TEMPORARILY_REJECTED
        self._pursuit.order = order
        return mav.MAV_RESULT_ACCEPTED

    def _send_information(self) -> None:
        uptime, name = int((time.monotonic() - self._started) * 1e3) % 2**32, b"aerotrack".ljust(32, b"\0")
        unknown = [math.nan] * 3
        self._out.camera_information_send(
            uptime, name, name, 0, *unknown, *self._pursuit.frame_size, 0, _CAPABILITIES, 0, b""
        )

    def _send_status(self) -> None:
        sight, place = self._pursuit.sight(), [math.nan] * 7
        status, mode, data = mav.CAMERA_TRACKING_STATUS_FLAGS_IDLE, mav.CAMERA_TRACKING_MODE_NONE, 0
        if sight:
            status = mav.CAMERA_TRACKING_STATUS_FLAGS_ERROR
            mode = mav.CAMERA_TRACKING_MODE_RECTANGLE if sight.order.far_corner else mav.CAMERA_TRACKING_MODE_POINT
        if sight and (box := sight.box):
            status, data = mav.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE, mav.CAMERA_TRACKING_TARGET_DATA_IN_STATUS
            width, height = self._pursuit.frame_size
            pixels = *box.centre, max(box.size) / 2, box.x, box.y, box.x + box.w, box.y + box.h
            sides = width, height, width, width, height, width, height
            place = [min(max(value / side, 0), 1) for value, side in zip(pixels, sides, strict=True)]
        self._out.camera_tracking_image_status_send(status, mode, data, *place)
