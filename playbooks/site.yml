---
- name: Give every host its deep-learning stack
  hosts: "{{ ansible_inventory_sources | default([]) | gpulab.stack._all_hosts(groups | default(none)) }}"
  gather_facts: false
  vars:
    __gpulab_own_play: true  # in another play, the role nvidia_driver would install a missing driver
  tasks:
    - name: Probe the host and plan
      gpulab.stack.resolve:
        show: settled
      register: __gpulab_plan

    - name: Leave a host that needs nothing
      ansible.builtin.meta: end_host
      when: not __gpulab_plan.roles

    # One task for each role: a loop would order the roles by the first host that needs each.
    - name: Run visual_studio
      ansible.builtin.include_role:
        name: gpulab.stack.visual_studio
        rolespec_validate: false
      when: "'visual_studio' in __gpulab_plan.roles"

    - name: Run nvidia_driver
      ansible.builtin.include_role:
        name: gpulab.stack.nvidia_driver
        rolespec_validate: false
      when: "'nvidia_driver' in __gpulab_plan.roles"

    - name: Run cuda_toolkit
      ansible.builtin.include_role:
        name: gpulab.stack.cuda_toolkit
        rolespec_validate: false
      when: "'cuda_toolkit' in __gpulab_plan.roles"

    - name: Run cudnn
      ansible.builtin.include_role:
        name: gpulab.stack.cudnn
        rolespec_validate: false
      when: "'cudnn' in __gpulab_plan.roles"

    - name: Run nvidia_docker
      ansible.builtin.include_role:
        name: gpulab.stack.nvidia_docker
        rolespec_validate: false
      when: "'nvidia_docker' in __gpulab_plan.roles"

    - name: Run miniconda
      ansible.builtin.include_role:
        name: gpulab.stack.miniconda
        rolespec_validate: false
      when: "'miniconda' in __gpulab_plan.roles"

    - name: Run framework
      ansible.builtin.include_role:
        name: gpulab.stack.framework
        rolespec_validate: false
      when: "'framework' in __gpulab_plan.roles"

    - name: Summary
      gpulab.stack.resolve:
        show: always
        rebuild: false
