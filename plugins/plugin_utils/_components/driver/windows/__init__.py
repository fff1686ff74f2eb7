"""The driver on Windows, where it comes as one installer."""
