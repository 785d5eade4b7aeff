"""The trackers: each a short composition of parts, with one frozen settings class."""
