"""MEEM, with its classifier and its features."""
