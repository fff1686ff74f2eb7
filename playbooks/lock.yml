---
- name: Make the locks of every environment, and change no host
  ansible.builtin.import_playbook: rollout.yml
  vars:
    __gpulab_job: lock
