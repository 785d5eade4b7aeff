"""Defaults that the command shows in its help, which must load quickly."""

# Seconds of silence after which a live source is connected again.
TIMEOUT_SECONDS = 5.0
# Seconds without a frame after which a live source fails.
GIVE_UP_SECONDS = 60.0
