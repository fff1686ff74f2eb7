---
- name: Install or repair cuDNN
  gpulab.stack.converge:
    role: cudnn
  tags: cudnn
