---
- name: Install a C++ compiler that CUDA accepts
  gpulab.stack.converge:
    role: visual_studio
  tags: visual_studio
