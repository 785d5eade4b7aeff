"""The types that every other package shares: boxes, frames, results, tracks, settings and errors."""
