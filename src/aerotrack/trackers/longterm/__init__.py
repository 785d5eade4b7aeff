"""The long-term layer: one loop that gives any local tracker a motion model, an identity check and a search."""
