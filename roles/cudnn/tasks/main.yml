---
- name: Install and mend cuDNN
  gpulab.stack.converge:
    role: cudnn
  tags: cudnn
