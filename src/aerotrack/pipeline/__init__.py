"""Running a tracker over a source: which targets, which frames, in which direction, and on how many cores."""
