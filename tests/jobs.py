"""Takes one host through a job without Ansible, in the order of the role `rollout`."""

from ansible_collections.gpulab.stack.plugins.plugin_utils._components.step import ROLES


def carry_out_job(job):
    if job.row.disruptive:
        job.plan_again()
    for role in ROLES:
        if job.row.status == "planned" and role in job.row.roles:
            job.run_role(role)
    if job.row.status in ("planned", "failed"):
        job.change()
