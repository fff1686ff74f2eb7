"""What every other package uses: findings, versions, platforms, records and files."""
