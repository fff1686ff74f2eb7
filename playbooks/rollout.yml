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

# Only the hosts that were planned: a task that runs once goes by the first host's `when`, which an import may have.
- name: Form the waves
  hosts: "{{ groups.all | default([]) | gpulab.stack._rollout_hosts('planned') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Show the plan, and form the waves  # noqa: run-once[task]
      gpulab.stack.rollout:
        stage: schedule
      run_once: true
      tags: always

- name: Change a wave of hosts
  hosts: "{{ groups.all | default([]) | gpulab.stack._rollout_hosts('waves') }}"
  serial: "{{ groups.all | default([]) | gpulab.stack._rollout_hosts('sizes') }}"
  strategy: ansible.builtin.linear
  gather_facts: false
  tasks:
    - name: Change each host of the wave
      ansible.builtin.import_role:
        name: gpulab.stack.rollout
        rolespec_validate: false

- name: Sum up
  hosts: "{{ groups.all | default([]) | gpulab.stack._rollout_hosts('planned') }}"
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
