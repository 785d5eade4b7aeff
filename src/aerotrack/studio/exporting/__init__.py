"""The ways in which work leaves the studio: downloads, the file of marks, and the command that reads it."""
