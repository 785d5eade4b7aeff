"""Arithmetic that knows nothing of images: kernels, Fourier transforms, peaks, solvers and a motion model."""
