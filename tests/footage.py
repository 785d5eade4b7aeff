"""Files from real encoders, whose frames show their own number."""

import re
from fractions import Fraction
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from aerotrack.core.errors import InputError

BITS = 8
X264 = {"x264-params": "keyint=12:min-keyint=12:scenecut=0:bframes=3:b-adapt=0:open-gop=1"}
X265 = {"codec": "libx265", "x265-params": "keyint=12:log-level=none:pools=none"}


def numbered(number, width=128, height=48):
    image = np.zeros((height, width, 3), np.uint8)
    for bit in range(BITS):
        image[:, 16 * bit : 16 * bit + 16] = 230 if number >> bit & 1 else 20
    return image


def number_of(image):
    return sum(1 << bit for bit in range(BITS) if image[24, 16 * bit + 8].mean() > 128)


def encode(path, milliseconds, codec="libx264", pixels="yuv420p", width=128, extras=False, **options):
    """With `extras`, a thumbnail is stream 0, and there are sound and data streams too."""
    with av.open(path, "w") as container:
        if extras:
            thumbnail = container.add_stream("mjpeg", 1, width=320, height=240, pix_fmt="yuvj420p")
            sound = container.add_stream("aac", 8000)
        stream = container.add_stream(codec, 25, options, width=width, height=48, pix_fmt=pixels)
        stream.codec_context.time_base = Fraction(1, 25 if path.suffix in (".avi", ".mpg") else 1000)
        if extras:
            data = container.add_data_stream("bin_data")
            still = av.VideoFrame.from_ndarray(np.zeros((240, 320, 3), np.uint8), format="bgr24")
            silence = av.AudioFrame.from_ndarray(np.zeros((2, 16000), np.float32), format="fltp", layout="stereo")
            silence.sample_rate, silence.pts, telemetry = 8000, 0, av.Packet(b"telemetry")
            telemetry.stream, telemetry.pts, telemetry.dts, telemetry.time_base = data, 0, 0, Fraction(1, 1000)
            packets = [*thumbnail.encode(still), *thumbnail.encode(None), *sound.encode(silence), *sound.encode(None)]
            container.mux([*packets, telemetry])
        for number, stamp in enumerate(milliseconds):
            frame = av.VideoFrame.from_ndarray(numbered(number, width), format="bgr24")
            frame.pts, frame.time_base = stamp, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def textured(width, height, seed=1):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 8, width // 8, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def grainy(number, width=128, height=48):
    """A numbered picture with noise along its top, so that it takes several packets of an MPEG-TS."""
    image = numbered(number)
    image[:16] = np.random.default_rng(number).integers(0, 256, (16, 128, 1))
    return cv2.resize(image, (width, height))


def film(path, images, rate=25, start=0, codec="libx264", pixels="yuv420p", muxer=None, sound=0, setup=None, **options):
    """At a steady rate from `start` seconds, with `sound` seconds of silence. `setup` is given the stream."""
    with av.open(path, "w", container_options=muxer or {}) as container:
        height, width = images[0].shape[:2]
        stream = container.add_stream(codec, rate, options, width=width, height=height, pix_fmt=pixels)
        audio = container.add_stream("aac", 44100) if sound else None
        if setup:
            setup(stream)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, format="bgr24")
            frame.pts = round(start * rate) + number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((2, 44100 * sound), np.float32), "fltp", "stereo")
            silence.sample_rate, silence.pts = 44100, 0
            container.mux([*audio.encode(silence), *audio.encode(None)])
    return path


def counting(path, numbers=range(60), **options):
    return film(path, [grainy(number) for number in numbers], **options)


def joined(path, *pieces):
    path.write_bytes(b"".join(piece.read_bytes() for piece in pieces))
    return path


def restamped(source, path, stamp_of, **muxer):
    """A copy whose packets have the stamps that `stamp_of` gives for their place and their own, in seconds."""
    with av.open(source) as old, av.open(path, "w", container_options=muxer) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for place, packet in enumerate(packet for packet in old.demux(video=0) if packet.size):
            stamp = round(stamp_of(place, packet.pts * packet.time_base) / packet.time_base)
            packet.stream, packet.pts, packet.dts = stream, stamp, stamp
            new.mux(packet)
    return path


def stored_packets(path):
    """Each frame's offset and size, by its number."""
    with av.open(path) as container:
        packets = [packet for packet in container.demux(video=0) if packet.size]
        return [(packet.pos, packet.size) for packet in sorted(packets, key=lambda packet: packet.pts)]


def until_it_ends(frames):
    """The frames, and the message of the error that ended them, if one did."""
    kept = []
    try:
        kept.extend(frames)
    except InputError as error:
        return kept, str(error)
    return kept, None


def assert_reached_alike(source, times, shown=None, firsts=None):
    """Forwards, by seeking, by time and backwards. `shown` gives the number that each picture shows, or None."""
    count = len(times)
    shown = shown or range(count)

    def check(frames, numbers):
        frames = list(frames)
        assert [frame.number for frame in frames] == list(numbers)
        assert [frame.time for frame in frames] == pytest.approx([times[n] for n in numbers], abs=1e-3)
        known = [frame for frame in frames if shown[frame.number] is not None]
        assert [number_of(frame.image) for frame in known] == [shown[frame.number] for frame in known]

    check(source, range(count))
    for first in firsts or range(1, count, 7):
        check(islice(source.forwards(first), 2), range(first, min(first + 2, count)))
        assert source.number_at(times[first] - 0.002) == first
    check(source.backwards(0, count - 1), range(count - 1, -1, -1))
    assert list(source.times()) == pytest.approx(times, abs=1e-3)
    assert source.length == count


def named_frames(text):
    """The numbers that the notices of damage in this text name."""
    named = set()
    for listed in re.findall(r"is damaged at frames? (.*?)\. [A-Z]", text):
        for first, last in re.findall(r"(\d+)(?: to (\d+))?", re.sub(r" \(.*?\)", "", listed)):
            named |= set(range(int(first), int(last or first) + 1))
    return named


def in_fields(path, count):
    """Raw H.264 at 25 fps in which each frame is two packets, as camcorders write. Frame n has the brightness 16 + 4n.

    No encoder at hand writes this, so the few bits are spelt out (ITU-T H.264, 7.3), with uncompressed blocks.
    """

    def number(value):
        return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)

    def unit(header, bits):
        bits += "1" + "0" * (-(len(bits) + 1) % 8)
        data = int(bits, 2).to_bytes(len(bits) // 8)
        return b"\0\0\0\1" + bytes([header]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", data)

    timing = f"00001{1:032b}{50:032b}1" + "0000"
    sizes = number(1) + "0" + number(0) + number(0) + "0010"
    data = unit(0x67, f"{77:08b}{0:08b}{30:08b}" + number(0) + number(4) + number(2) + sizes + "1" + timing)
    data += unit(0x68, "1100111000111000")
    for frame in range(count):
        for bottom in (0, 1):
            is_first = frame == bottom == 0
            bits = number(0) + number(7) + number(0) + f"{frame:08b}1{bottom}" + ("100" if is_first else "0")
            bits += "1" + number(25)
            bits += "0" * (-len(bits) % 8) + f"{16 + 4 * frame:08b}" * 256 + f"{128:08b}" * 128
            data += unit(0x65 if is_first else 0x61, bits)
    path.write_bytes(data)
    return path
