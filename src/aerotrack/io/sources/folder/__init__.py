"""Frames kept as images: the files of a folder, or the pages of a TIFF."""

from aerotrack.io.sources.folder.images import Page, read_image
from aerotrack.io.sources.folder.listing import list_frames, natural_order
from aerotrack.io.sources.folder.sequence import ImageSequence, open_folder, open_tiff
from aerotrack.io.sources.folder.tiff import is_tiff

__all__ = ["ImageSequence", "Page", "is_tiff", "list_frames", "natural_order", "open_folder", "open_tiff", "read_image"]
