"""Writing a run to its outputs: what may be asked for, and what the formats in `sinks` share."""
