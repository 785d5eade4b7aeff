"""Arithmetic that knows nothing of images: kernels, Fourier transforms, peaks and a motion model."""
