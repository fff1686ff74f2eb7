"""A driver change goes through three hosts: the canary first, and the others only when it works."""

import pytest

from tests.archive.site import Site
from tests.driver.rig import NEW, OLD, OLD_DRIVER, Rig
from tests.fleet.rig import gpulab, said, statuses, wish
from tests.hosts import Lab
from tests.hosts.scenario import recap

pytestmark = pytest.mark.root
HOST = {"os": "ubuntu-24.04", "gpus": ["2204"], "shared": True}
HOOK = "- raw: echo {{ inventory_hostname }}:%s >> /shared/hooks"


def test_a_failed_canary_stops_the_rollout_and_a_good_one_lets_the_next_wave_go():
    with Lab(dict.fromkeys("abc", HOST)) as lab:
        rig, inventory = Rig(lab, Site(lab), None), lab.inventory.parent
        canary, *others = lab.hosts
        canary.run("chown alice /shared")
        for host in lab.hosts:
            rig.site.install(host.name, *OLD_DRIVER)
        (inventory / ".before.yml").write_text(HOOK % "drained")
        (inventory / ".after.yml").write_text(HOOK % "{{ rollout_status }}")
        wish(inventory, mirrors=rig.site.mirrors, driver=580, rollout={"before": ".before.yml", "after": ".after.yml"})

        def take_hook_calls():
            return canary.run("cat /shared/hooks && rm /shared/hooks").stdout.split()

        canary.write("/etc/standin/broken-modules", NEW)
        packages = [host.run("cat /var/lib/dpkg/status").stdout for host in others]
        done = lab.playbook("site.yml", "--tags=nvidia_driver")  # as safe as `gpulab apply`, also with a tag
        assert [recap(done.stdout)[name]["failed"] for name in "abc"] == [1, 1, 1], done.stdout
        assert "1 failed: a" in done.stdout and "the rollout stopped: b, c" in done.stdout
        assert f"Driver {OLD} still works" in done.stdout
        assert f"offered today: {NEW}" in done.stdout
        assert "could not insert 'nvidia'" in done.stdout  # modprobe's words
        assert take_hook_calls() == ["a:drained", "a:failed"]
        assert [rig.loaded(host) for host in lab.hosts] == [OLD, OLD, OLD]
        assert [host.run("cat /var/lib/dpkg/status").stdout for host in others] == packages

        canary.run("rm /etc/standin/broken-modules")
        report = gpulab("apply", "-i", inventory)
        assert statuses(report) == dict.fromkeys("abc", "changed"), said(report)
        waves = {name: (host["wave"], host["canary"]) for name, host in report["hosts"].items()}
        assert waves == {"a": (0, True), "b": (1, False), "c": (1, False)}
        calls = take_hook_calls()
        assert calls[:2] == ["a:drained", "a:changed"]
        assert sorted(calls[2:]) == ["b:changed", "b:drained", "c:changed", "c:drained"]
        assert [rig.loaded(host) for host in lab.hosts] == [NEW, NEW, NEW]
