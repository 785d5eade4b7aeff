"""Work on pixels: patches, the camera's motion, blur, and the object under a click."""
