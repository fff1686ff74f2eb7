# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Documentation only: the action plugin of the same name does the work."""

from __future__ import annotations

DOCUMENTATION = r"""
module: resolve
short_description: Choose the stack that fits a host, and refuse one that cannot work
version_added: 0.1.0
author: The gpulab maintainers
description:
  - Probes the host, and picks for each environment the newest build that fits every GPU, the driver and glibc, with
    its Python, CUDA and cuDNN. A build that is locked already is kept.
  - It changes nothing on the host and writes no lock. M(gpulab.stack.converge) runs the plan.
extends_documentation_fragment:
  - gpulab.stack.common
  - gpulab.stack.common.planning
options:
  enforce:
    description: Fail when the settings cannot work on this host. Otherwise only RV(verdict) says so.
    type: bool
    default: true
  show:
    description: When to print the summary. V(settled) prints it only if nothing is left to do.
    type: str
    choices: [never, settled, always]
    default: never
"""

EXAMPLES = r"""
- name: Stop here unless TensorFlow 2.3 can run on this host
  gpulab.stack.resolve:
    environments:
      - name: paper
        framework: tensorflow==2.3.0
  register: plan

- name: Show the CUDA that it needs
  ansible.builtin.debug:
    var: plan.environments.paper.stack.cuda
"""

RETURN = r"""
verdict:
  description: V(ok) or V(broken).
  returned: when the variables could be read
  type: str
findings:
  description: >-
    Each has C(code), C(severity), C(message), C(fix) and C(source). It may also have a C(subject), with the C(kind) and
    C(name) of what it is about.
  returned: always
  type: list
  elements: dict
environments:
  description:
    - By name, the C(stack) (C(framework), C(python), C(cuda), C(cudnn), C(driver)), the C(device), the C(reason), the
      path of its C(python), the id of its C(lock), and the result of its verification as C(verified).
  returned: success
  type: dict
steps:
  description: >-
    The changes to make, each with C(role), C(title), C(before), C(after) and C(details). The details are lines that
    say what a person approves, such as old and new versions, and what is deleted.
  returned: success
  type: list
  elements: dict
roles:
  description: The roles that have a step, in the order in which they must run.
  returned: success
  type: list
  elements: str
summary:
  description: The plan as text.
  returned: success
  type: str
ansible_facts:
  description: The fact C(gpulab), as M(gpulab.stack.probe) documents it.
  returned: success
  type: dict
"""
