"""Running a tracker over a video, and what is written from it."""
