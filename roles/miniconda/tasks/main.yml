---
- name: Install conda
  gpulab.stack.converge:
    role: miniconda
  tags: miniconda
