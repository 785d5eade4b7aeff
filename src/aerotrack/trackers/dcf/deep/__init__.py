"""Correlation filters on a network's features, a module for each paper."""
