"""CUDA toolkits on any Linux. Whatever needs a package manager is in a file beside this folder."""
