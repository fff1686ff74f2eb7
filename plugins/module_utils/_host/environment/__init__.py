"""Generations of environments: building, verifying, switching and deleting them."""
