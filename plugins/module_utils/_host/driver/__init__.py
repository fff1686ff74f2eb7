"""The NVIDIA driver on Linux."""
