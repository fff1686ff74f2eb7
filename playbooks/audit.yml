---
- name: Audit every host, and change nothing
  hosts: "{{ ansible_inventory_sources | default([]) | gpulab.stack._all_hosts(groups | default(none)) }}"
  gather_facts: false
  vars:
    __gpulab_own_play: true
  tasks:
    - name: Audit
      ansible.builtin.import_role:
        name: gpulab.stack.audit
        rolespec_validate: false
