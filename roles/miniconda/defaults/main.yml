---
# `make reference` writes this file from plugins/plugin_utils/_config/declarations.py.
#
# These are the role's variables with their defaults. To set one, copy its line to your inventory or playbook.
# The lines are comments because gpulab applies the defaults itself. A value here would count as your own choice,
# reach every task of the play, and override the defaults of a role of yours that calls this one.

## `conda-forge` installs conda from that channel. `miniconda` and `miniforge` run those installers. A path uses the
## conda that is there, and `existing` uses the first one that is found.
# gpulab_conda: conda-forge

## Accept Anaconda's terms of service. `miniconda` needs this.
# gpulab_accept_anaconda_terms: false

## Another release of the installer, as a path on the controller or a URL.
# gpulab_conda_installer:

## The installer's checksum, as `sha256:HEX`. A URL needs it.
# gpulab_conda_checksum:

## Make `conda` available in new shells. `auto` does so only if no existing file must be edited. `true` adds a block to
## `~/.bashrc` and `~/.zshrc`, or to the system's files. `false` removes what was added.
# gpulab_conda_init: auto

## `user` installs for the connecting user and needs no root. `system` installs as root, for everyone.
# gpulab_scope: user

## gpulab's folder on the host. By default `~/.local/share/gpulab`, or `/opt/gpulab` for `system`.
# gpulab_prefix:

## A preset (`ustc`, `tuna`, `aliyun`), or a mapping with a URL for each source.
# gpulab_mirrors:

## The folder for downloads on the controller. By default `~/.cache/gpulab`.
# gpulab_cache:

## A file on the controller that adds to or overrides the compatibility facts.
# gpulab_facts:

## The folder for lock files on the controller. By default the inventory's folder.
# gpulab_locks:

## `true`, or names of environments and `conda`, to lock again with the newest versions.
# gpulab_upgrade: false

## `true`, or names of environments and `conda`, to build again from the same locks.
# gpulab_rebuild: false

## Who downloads the packages of conda and the environments: the `controller` or each `host`.
# gpulab_download: controller

## A bundle on the controller. All locks and downloads come from it, and no network is used.
# gpulab_bundle:

## The first of 50 ports on the controller from which Windows hosts download large files, or `auto` for any. With
## `false`, all files go through Ansible's connection.
# gpulab_transfer_port: auto
