"""Frames kept as image files."""

from aerotrack.io.sources.folder.sequence import ImageSequence, list_frames, read_image

__all__ = ["ImageSequence", "list_frames", "read_image"]
