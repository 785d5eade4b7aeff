"""SAM 2.1 under the long-term layer."""
