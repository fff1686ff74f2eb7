"""Debian and Ubuntu: apt on a host, driven from the controller.

Nothing is installed or removed before apt's own plan has been checked and every file is on the host. A host that
cannot reach a source gets its files through the controller's cache.
"""
