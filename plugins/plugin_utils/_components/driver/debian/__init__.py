"""The driver on Debian and Ubuntu, where it comes as apt packages and has a kernel module."""
