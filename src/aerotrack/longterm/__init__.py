"""The long-term layer: one loop that gives any core a motion model, an identity check and a search."""
