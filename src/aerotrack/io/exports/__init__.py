"""The formats of a track. Each is a sink, which takes steps in order."""
