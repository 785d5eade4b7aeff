"""Correlation filters on hand-crafted features, a module for each paper."""
