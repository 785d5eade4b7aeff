"""Revising one target's track once the whole clip is known. It works on boxes alone, and never sees a pixel.

docs/hindsight.md explains its terms. Read `revision` first, which calls the others for one target.
"""
