---
# The one orchestrator: site.yml, the other playbooks and the command line all run this.
# Its own tasks have the tag `always`, so that --tags selects roles and never skips the plan or the waves.
- name: Plan every host
  hosts: "{{ ansible_inventory_sources | default([]) | gpulab.stack._all_hosts(groups | default(none)) }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  vars:
    __gpulab_own_play: true
  tasks:
    - name: Probe the host and plan
      gpulab.stack.rollout:
        stage: plan
      register: __gpulab_planned
      tags: always

    - name: Show the plan, and form the waves  # noqa: run-once[task]
      gpulab.stack.rollout:
        stage: schedule
      run_once: true
      register: __gpulab_schedule
      tags: always

    - name: Hand the waves to the next play  # noqa: run-once[task]
      ansible.builtin.set_fact:
        __gpulab_waves: {hosts: "{{ __gpulab_schedule.hosts }}", sizes: "{{ __gpulab_schedule.sizes }}"}
      run_once: true
      delegate_to: localhost
      delegate_facts: true
      tags: always

- name: Change a wave of hosts
  hosts: "{{ hostvars.localhost.__gpulab_waves.hosts | default('!all') }}"
  serial: "{{ hostvars.localhost.__gpulab_waves.sizes | default(1) }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Change each host of the wave
      ansible.builtin.import_role:
        name: gpulab.stack.rollout
        rolespec_validate: false

- name: Sum up
  hosts: all
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Summary  # noqa: run-once[task]
      gpulab.stack.rollout:
        stage: report
      run_once: true
      register: __gpulab_report
      tags: always

    # A `when` on the next task would cost a process for each host.
    - name: Leave a host that is as it should be
      ansible.builtin.meta: end_host
      when: inventory_hostname not in __gpulab_report.failing
      tags: always

    - name: Fail a host that is not as it should be
      gpulab.stack.rollout:
        stage: fail
      tags: always
