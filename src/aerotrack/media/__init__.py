"""Reading, writing and generating video. Nothing here knows a tracker."""
