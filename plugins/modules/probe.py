# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Documentation only: the action plugin of the same name does the work."""

from __future__ import annotations

DOCUMENTATION = r"""
module: probe
short_description: Report a host's GPUs, driver, CUDA and environments
version_added: 0.1.0
author: The gpulab maintainers
description:
  - Reports GPUs (even with no driver), the driver, CUDA toolkits, cuDNN, conda and its environments, the OS, glibc
    and free disk, and names what is wrong with them.
  - It takes one round trip, needs no root, and changes nothing.
extends_documentation_fragment:
  - gpulab.stack.common
"""

EXAMPLES = r"""
- name: Look at the host
  gpulab.stack.probe:
  register: seen

- name: Show its GPUs and driver
  ansible.builtin.debug:
    msg: "{{ seen.host.gpus | map(attribute='pci_id') }} on {{ seen.host.driver.version }}"

- name: Use the facts in a task of your own
  ansible.builtin.debug:
    msg: The driver supports CUDA up to {{ ansible_facts.gpulab.driver.max_cuda }}
  when: ansible_facts.gpulab.driver.works
"""

RETURN = r"""
host:
  description: Everything that was found. Keys that are not listed here may change between releases.
  returned: success
  type: dict
  contains:
    os:
      description: With C(name) as C(gpulab check --os) takes it, C(id), C(version) and C(wsl).
      type: dict
    glibc:
      description: The version of the C library.
      type: str
    gpus:
      description: Each with C(pci_id) and C(address), and once a driver answers, C(name) and C(capability).
      type: list
      elements: dict
    driver:
      description: With C(version), C(loaded_version), C(flavor), C(max_cuda) and C(works).
      type: dict
    toolkits:
      description: Each with C(path), C(version), C(nvcc) and C(default).
      type: list
      elements: dict
    cudnns:
      description: Each with C(directory) and C(version).
      type: list
      elements: dict
    condas:
      description: Each with C(path), C(version) and C(environments).
      type: list
      elements: dict
    disks:
      description: For each place that matters, its C(free_bytes) and C(total_bytes).
      type: dict
    prefix:
      description: With C(path), C(free_bytes) and the C(environments) that gpulab built there.
      type: dict
findings:
  description: >-
    What is wrong with the host.
    Each has C(code), C(severity), C(message), C(fix) and C(source). It may also have a C(subject), with the C(kind) and
    C(name) of what it is about.
  returned: success
  type: list
  elements: dict
ansible_facts:
  description: Facts for your own tasks. The roles and the playbooks that install set them too.
  returned: success
  type: dict
  contains:
    gpulab:
      description: A summary of the host.
      type: dict
      contains:
        os:
          description: The system, as C(gpulab check --os) takes it.
          type: str
        arch:
          description: The processor's architecture.
          type: str
        glibc:
          description: The version of the C library.
          type: str
        kernel:
          description: The running kernel.
          type: str
        gpus:
          description: The usable GPUs, each with C(name), C(pci_id) and C(capability).
          type: list
          elements: dict
        driver:
          description: With C(version), C(flavor), C(works) and C(max_cuda).
          type: dict
        toolkits:
          description: The CUDA toolkits, each with C(release), C(path) and C(default).
          type: list
          elements: dict
        reboot_pending:
          description: Whether the host needs a reboot.
          type: bool
        prefix:
          description: gpulab's folder on the host.
          type: str
        environments:
          description: The environments that gpulab built, by name, each with its C(python) and C(framework).
          type: dict
"""
