"""A stream or a camera in the studio."""
