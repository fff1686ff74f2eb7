"""A rollout whose driver loads only after a reboot: the console holds nouveau."""

import pytest

from tests.archive.site import Site
from tests.driver.rig import NEW, Rig
from tests.fleet.rig import gpulab, said, statuses, wish
from tests.hosts import Lab

pytestmark = [pytest.mark.root, pytest.mark.slow]


def test_the_others_wait_until_their_canary_has_come_back():
    host = {"os": "ubuntu-24.04", "gpus": ["2204"], "files": {"/etc/standin/console-on-gpu": ""}}
    with Lab({"a": host, "b": host}) as lab:
        rig, inventory = Rig(lab, Site(lab), None), lab.inventory.parent
        boots = [each.boot_id() for each in lab.hosts]
        (inventory / ".after.yml").write_text("- raw: echo {{ rollout_status }} >> ~/hooks")
        config = {"mirrors": rig.site.mirrors, "driver": 580, "rollout": {"after": ".after.yml"}}

        wish(inventory, **config)
        report = gpulab("apply", "-i", inventory, status=1)
        assert statuses(report) == {"a": "pending", "b": "put-off"}, said(report)
        assert [each.boot_id() for each in lab.hosts] == boots

        wish(inventory, **config, reboot=True)
        report = gpulab("apply", "-i", inventory)
        assert statuses(report) == {"a": "changed", "b": "changed"}, said(report)
        assert [host["wave"] for host in report["hosts"].values()] == [0, 1]
        assert not {each.boot_id() for each in lab.hosts} & set(boots)
        assert [rig.loaded(each) for each in lab.hosts] == [NEW, NEW]
        assert [each.run("cat ~alice/hooks").stdout.split() for each in lab.hosts] == [
            ["pending", "changed"],
            ["changed"],
        ]
        assert statuses(gpulab("apply", "-i", inventory, "--check")) == {"a": "unchanged", "b": "unchanged"}
