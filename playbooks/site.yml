---
- name: Give every host its deep-learning stack
  ansible.builtin.import_playbook: rollout.yml
