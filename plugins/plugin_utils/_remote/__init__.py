"""Typed calls to a host, over each kind of connection."""
