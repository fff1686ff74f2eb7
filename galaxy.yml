---
namespace: gpulab
name: stack
version: 0.2.0
readme: README.md
authors:
  - The gpulab maintainers
description: Name a deep-learning framework; get a verified NVIDIA stack on every machine of a lab.
license:
  - GPL-3.0-or-later
tags: [infrastructure, linux, nvidia, cuda, conda]
# A placeholder: Galaxy requires a URL, and the project has no public address yet. example.org is reserved for examples.
repository: https://example.org/placeholder/gpulab
build_ignore:
  - .*
  - "*.tar.gz"
  - Makefile
  - ansible.cfg
  - benchmarks
  - dist
  - execution-environment.yml
  - inventories
  - molecule
  - pyproject.toml
  - src
  - tests
