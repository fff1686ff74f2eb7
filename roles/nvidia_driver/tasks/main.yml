---
- name: Install or mend the NVIDIA driver
  gpulab.stack.converge:
    role: nvidia_driver
  tags: nvidia_driver
