"""Discriminative correlation filters (DCF). This package holds what they share, and its two folders the papers."""
