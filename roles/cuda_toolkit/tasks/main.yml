---
- name: Install, prove and select CUDA toolkits
  gpulab.stack.converge:
    role: cuda_toolkit
  tags: cuda_toolkit
