"""The statistics by which networks that were trained on ImageNet expect their input to be normalised."""

import numpy as np

# Of red, green and blue, on a scale from 0 to 1.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
