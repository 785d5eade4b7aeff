"""Defaults that the command shows in its help, which must load quickly."""

TIMEOUT_SECONDS, GIVE_UP_SECONDS = 5.0, 60.0
