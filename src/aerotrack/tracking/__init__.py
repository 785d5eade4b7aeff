"""Running trackers over a source: which targets, which frames, and in which direction."""
