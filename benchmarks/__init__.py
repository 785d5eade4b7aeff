"""Scripts that measure aerotrack. Run each from the repository's root, as `python -m benchmarks.NAME`."""
