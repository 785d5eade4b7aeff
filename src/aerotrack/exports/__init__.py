"""What is written from a track. Each output is a sink that takes steps in order."""
