"""The parts of a stack. Each plans its own steps."""
