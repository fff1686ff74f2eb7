---
- name: Install or repair the NVIDIA driver
  gpulab.stack.converge:
    role: nvidia_driver
  tags: nvidia_driver
