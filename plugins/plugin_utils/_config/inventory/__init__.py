"""A new lab's inventory: its hosts, read from a list, and the schema of its variables."""

from .hosts import read_hosts
from .schema import schema

__all__ = ["read_hosts", "schema"]
