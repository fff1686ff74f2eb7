"""Work on many hosts: audits, rollouts in waves, bundles and reports."""
