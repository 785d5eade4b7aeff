"""The long-term layer: one loop that gives any local tracker a motion model, an identity check and a search.

docs/long-term.md explains its terms. Read `local_tracker` first, and then `loop`, which calls all the other modules.
"""
