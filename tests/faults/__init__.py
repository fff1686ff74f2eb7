"""The seeded fault suite. See tests/faults/README.md."""
