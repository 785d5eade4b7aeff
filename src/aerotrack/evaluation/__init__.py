"""Benchmarks: running trackers on data sets, scoring the results and reporting them."""
