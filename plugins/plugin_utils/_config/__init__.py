"""Inventory variables, read into typed wishes: a file for each role, and `inventory` for the whole."""
