"""Changing a fleet: one host's turn (turn), the jobs that fill it (jobs), and the order of the hosts (waves)."""
