"""The pieces that trackers are composed from."""
