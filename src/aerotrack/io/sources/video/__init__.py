"""Video files."""

from aerotrack.io.sources.video.file import VideoFile

__all__ = ["VideoFile"]
