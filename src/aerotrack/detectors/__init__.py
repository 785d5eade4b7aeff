"""Finding objects in one frame, with no first box."""
