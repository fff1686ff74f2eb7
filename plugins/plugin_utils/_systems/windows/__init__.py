"""Windows: its paths and installers."""
