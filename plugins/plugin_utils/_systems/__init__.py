"""What differs between operating systems: packages, paths and installers."""
