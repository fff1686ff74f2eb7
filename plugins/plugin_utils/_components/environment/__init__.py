"""Environments: choosing a build, installing it, and verifying it."""
