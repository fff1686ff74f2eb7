"""Plans one host, and runs its steps: plan, resolve, fetch, apply, journal and rollback."""
