"""A job may start between the last look and the swap, while the module is being built."""

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver import driver
from ansible_collections.gpulab.stack.plugins.module_utils._host.lib import base


def test_a_job_that_started_meanwhile_keeps_the_desktop_up(monkeypatch):
    given = []

    def run(command, **options):
        given.append(" ".join(command))
        return base.Ran(0, "", "")

    shell = {"pid": 6, "user": "bob", "command": "gnome-shell", "desktop": True}
    monkeypatch.setattr(driver, "run", run)
    monkeypatch.setattr(driver, "holders", lambda: [shell, dict(shell, pid=7, command="python", desktop=False)])
    assert driver.reload(True, [], []) == {"outcome": "held", "said": "bob (python, pid 7) uses the GPU"}
    assert "systemctl stop display-manager" not in given
    assert "systemctl start nvidia-persistenced" in given
