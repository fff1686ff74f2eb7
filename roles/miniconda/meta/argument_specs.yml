---
# `make reference` writes this file from plugins/plugin_utils/_config/declarations.py.
argument_specs:
  main:
    short_description: Install conda, or use an existing one
    description:
      - Gives the user, or everyone, a conda that lists and activates gpulab's environments.
    options:
      gpulab_conda:
        description: V(conda-forge) installs conda from that channel. V(miniconda) and V(miniforge) run
          those installers. A path uses the conda that is there, and V(existing) uses the first one that
          is found.
        type: str
        default: conda-forge
      gpulab_accept_anaconda_terms:
        description: Accept Anaconda's terms of service. V(miniconda) needs this.
        type: bool
        default: false
      gpulab_conda_installer:
        description: Another release of the installer, as a path on the controller or a URL.
        type: str
      gpulab_conda_checksum:
        description: The installer's checksum, as C(sha256:HEX). A URL needs it.
        type: str
      gpulab_conda_init:
        description: Make C(conda) available in new shells. V(auto) does so only if no existing file must
          be edited. V(true) adds a block to C(~/.bashrc) and C(~/.zshrc), or to the system's files. V(false)
          removes what was added.
        type: raw
        default: auto
      gpulab_scope:
        description: V(user) installs for the connecting user and needs no root. V(system) installs as
          root, for everyone.
        type: str
        default: user
      gpulab_prefix:
        description: gpulab's folder on the host. By default C(~/.local/share/gpulab), or C(/opt/gpulab)
          for V(system).
        type: str
      gpulab_mirrors:
        description: A preset (V(ustc), V(tuna), V(aliyun)), or a mapping with a URL for each source.
        type: raw
      gpulab_cache:
        description: The folder for downloads on the controller. By default C(~/.cache/gpulab).
        type: str
      gpulab_facts:
        description: A file on the controller that adds to or overrides the compatibility facts.
        type: str
      gpulab_locks:
        description: The folder for lock files on the controller. By default the inventory's folder.
        type: str
      gpulab_upgrade:
        description: V(true), or names of environments and V(conda), to lock again with the newest versions.
        type: raw
        default: false
      gpulab_rebuild:
        description: V(true), or names of environments and V(conda), to build again from the same locks.
        type: raw
        default: false
      gpulab_download:
        description: 'Who downloads the packages of conda and the environments: the V(controller) or each
          V(host).'
        type: str
        default: controller
      gpulab_bundle:
        description: A bundle on the controller. All locks and downloads come from it, and no network
          is used.
        type: str
      gpulab_transfer_port:
        description: The first of 50 ports on the controller from which Windows hosts download large files,
          or V(auto) for any. With V(false), all files go through Ansible's connection.
        type: raw
        default: auto
