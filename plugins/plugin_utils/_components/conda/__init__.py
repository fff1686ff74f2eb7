"""conda, and the settings by which it finds the environments."""
