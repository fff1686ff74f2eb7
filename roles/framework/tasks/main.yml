---
- name: Build and verify the environments
  gpulab.stack.converge:
    role: framework
  tags: framework
