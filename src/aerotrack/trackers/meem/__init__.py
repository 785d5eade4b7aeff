"""MEEM, with its classifier, its features and its choice among experts."""
