"""Everything that a lab's plans download, in one file: what goes in (contents), and the file itself (archive)."""
