"""Videos made from a track."""
