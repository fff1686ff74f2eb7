"""Changing a fleet: what each job does to one host, and the waves in which the hosts go."""
