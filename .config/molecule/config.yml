---
# The base of every scenario; see tests/hosts/README.md. Paths are relative to the scenario's folder.
prerun: false
dependency:
  enabled: false
ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/src
      callback_result_format: yaml
      display_skipped_hosts: false
    inventory:
      # Before `create` there is no lab.
      host_pattern_mismatch: ignore
  env:
    PYTHONPATH: ${MOLECULE_PROJECT_DIRECTORY}
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_EPHEMERAL_DIRECTORY}/lab
        - --limit=lab,localhost
  playbooks:
    create: ../_shared/create.yml
    side_effect: ../_shared/fresh.yml
    converge: ../../site.yml
    destroy: ../_shared/destroy.yml
scenario:
  create_sequence: [create, prepare]
  converge_sequence: [create, prepare, converge]
  destroy_sequence: [destroy]
  test_sequence:
    - destroy
    - create
    - prepare
    - side_effect  # the fresh hosts
    - converge
    - idempotence
    - verify
    - side_effect ../_shared/side_effect.yml
    - destroy
