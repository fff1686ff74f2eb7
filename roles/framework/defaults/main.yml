---
# `make reference` writes this file from plugins/plugin_utils/_config/declarations.py.
#
# These are the role's variables with their defaults. To set one, copy its line to your inventory or playbook.
# The lines are comments because gpulab applies the defaults itself. A value here would count as your own choice,
# reach every task of the play, and override the defaults of a role of yours that calls this one.

## A list of environments. Keys: name, framework, project, without, editable, python, cuda, cudnn, packages,
## conda_packages, imports, compilers, device, as_of, container, container_base, state, build.
# gpulab_environments: []

## `required`, or `optional` to give a host without a GPU the CPU build.
# gpulab_gpu: required

## A `gpu` (or a list) and a `driver` to build for, on a host that lacks them.
# gpulab_assume:

## A mirror of Docker Hub for base images, as `HOST:PORT` or `HOST/PROJECT`.
# gpulab_container_registry:

## Base images from `docker save`, as a path on the controller or a URL with `#sha256=HEX`.
# gpulab_container_archive:

## Keep the image that one host builds on the controller, and give it to the others.
# gpulab_container_share: true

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
