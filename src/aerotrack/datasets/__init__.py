"""Benchmarks as they are downloaded: their sequences, boxes and attributes."""
