---
# ansible-builder reads this when an execution environment lists the collection.
version: 1
dependencies:
  python: meta/requirements.txt
