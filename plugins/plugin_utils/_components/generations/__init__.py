"""What conda, the tools and environments share: from a lock to a generation on the host."""
