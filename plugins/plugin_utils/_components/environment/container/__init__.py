"""Environments in containers: which go into one and on what base, and how a host gets the image."""
