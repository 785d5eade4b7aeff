"""Ways to fit a correlation filter or a classifier to its samples."""
