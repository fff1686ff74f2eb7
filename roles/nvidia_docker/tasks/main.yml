---
- name: Give containers the GPUs
  gpulab.stack.converge:
    role: nvidia_docker
    docker: true
  tags: nvidia_docker
