"""Multi-object tracking: from given boxes, or from detections."""
