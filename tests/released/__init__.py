"""What the released version stored must open whole. See README.md."""
