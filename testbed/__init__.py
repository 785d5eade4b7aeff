"""What the tests and the benchmarks share: scenes, reference implementations and clients. It imports neither."""
