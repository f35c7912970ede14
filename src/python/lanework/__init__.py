"""Lanework, an OpenCL driver for the CPU and NVIDIA's GPUs. `lanework.fft` has its Fourier transforms."""

import os

DRIVER: str = os.path.join(os.path.dirname(__file__), "lib", "liblanework.so")
"""The driver's path, which is what an `.icd` file holds."""
