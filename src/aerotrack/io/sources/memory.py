"""Keeping the memory of freed frames for the next ones."""

from functools import cache

import numpy as np

# Freeing a block of this many bytes makes glibc keep freed frames for reuse (mallopt(3), on the dynamic threshold).
_LARGE_BLOCK = 16 * 2**20


@cache
def reuse_freed_frames() -> None:
    """Call it before reading. Otherwise each frame's pages are faulted in anew, which costs as much as tracking."""
    np.empty(_LARGE_BLOCK, np.uint8)
