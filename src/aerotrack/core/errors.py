"""Errors whose message is written for the user."""


class AerotrackError(Exception):
    """The base of every error that aerotrack raises on purpose.

    Its message names the cause and, where there is one, the remedy. It can be shown to a user as it is.
    """


class InputError(AerotrackError, ValueError):
    """A frame, box, setting or file is not usable."""


class OutputError(AerotrackError):
    """An output cannot be written, or would destroy something."""


class ModelError(AerotrackError):
    """Weights, or the packages that run them, are missing or damaged."""


def described(error: BaseException) -> str:
    """Return one line about any error, for a run that reports a failure and goes on."""
    if isinstance(error, AerotrackError):
        return str(error)
    return f"{type(error).__name__}: {error}"
