"""CUDA toolkits on Windows."""
