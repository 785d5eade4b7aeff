"""Errors whose message is written for the user."""


class AerotrackError(Exception):
    """The base of every error that aerotrack raises on purpose."""


class InputError(AerotrackError, ValueError):
    """A frame, box, setting or file is not usable."""


class OutputError(AerotrackError):
    """An output cannot be written, or would destroy something."""


class ModelError(AerotrackError):
    """Weights, or the packages that run them, are missing or damaged."""
