---
# `make reference` writes this file from plugins/plugin_utils/_config/declarations.py.
argument_specs:
  main:
    short_description: Give Docker and Podman containers the NVIDIA GPUs
    description:
      - Installs what is missing, adds NVIDIA's runtime, and starts a test container. It uses become.
    options:
      gpulab_docker:
        description: Install Docker with the NVIDIA runtime. It is always on when you run this role yourself.
        type: bool
        default: false
      gpulab_docker_restart:
        description: Allow a restart of Docker while no container runs, so that C(--gpus) works at once.
        type: bool
        default: false
      gpulab_docker_users:
        description: Logins to add to the group C(docker). Each is then as powerful as root on the host.
        type: list
        elements: str
        default: []
      gpulab_mirrors:
        description: A preset (V(ustc), V(tuna), V(aliyun)), or a mapping with a URL for each source.
        type: raw
      gpulab_cache:
        description: The folder for downloads on the controller. By default C(~/.cache/gpulab).
        type: str
      gpulab_facts:
        description: A file on the controller that adds to or overrides the compatibility facts.
        type: str
      gpulab_bundle:
        description: A bundle on the controller. All locks and downloads come from it, and no network
          is used.
        type: str
      gpulab_transfer_port:
        description: The first of 50 ports on the controller from which Windows hosts download large files,
          or V(auto) for any. With V(false), all files go through Ansible's connection.
        type: raw
        default: auto
