---
- name: Judge the earlier waves  # noqa: run-once[task]
  gpulab.stack.rollout:
    stage: admit
  run_once: true
  register: __gpulab_wave

- name: Leave a host that may not go
  ansible.builtin.meta: end_host
  when: inventory_hostname not in __gpulab_wave.going

- name: Change the host between its hooks
  block:
    - name: Note the way back
      gpulab.stack.rollout:
        stage: begin
      register: __gpulab_begun
      when: __gpulab_planned.row.disruptive

    - name: Leave a host that could not begin
      ansible.builtin.meta: end_host
      when: __gpulab_planned.row.disruptive and __gpulab_begun.row.status != 'planned'

    - name: Run the hook before
      ansible.builtin.include_tasks: "{{ __gpulab_planned.hooks.before }}"
      when: __gpulab_planned.row.disruptive and __gpulab_planned.hooks.before | length > 0

    - name: Change and verify
      gpulab.stack.rollout:
        stage: change
      register: __gpulab_changed
  rescue:
    - name: Note the failure
      gpulab.stack.rollout:
        stage: rescue
        error: "{{ ansible_failed_task.name }}: {{ ansible_failed_result.msg | default('') }}"

- name: Hand the host back
  when: __gpulab_planned.row.disruptive
  block:
    - name: Run the hook after
      ansible.builtin.include_tasks: "{{ __gpulab_planned.hooks.after }}"
      vars:
        rollout_status: "{{ __gpulab_changed.row.status | default('failed') }}"
      when: __gpulab_planned.hooks.after | length > 0

    - name: End its turn
      gpulab.stack.rollout:
        stage: finish
  rescue:
    - name: Note the failure
      gpulab.stack.rollout:
        stage: rescue
        error: "{{ ansible_failed_task.name }}: {{ ansible_failed_result.msg | default('') }}"
