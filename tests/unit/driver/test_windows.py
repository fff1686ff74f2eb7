"""The driver's plan and steps on Windows."""

from types import SimpleNamespace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.cache import CachedFile
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import GpulabError, errors
from tests import remotes
from tests.hosts.system import CHECKOUT
from tests.unit.plan.lab import Controller
from tests.unit.windows.machines import GTX_1050_TI, RTX_4070, RTX_5090, host

TOOLS = "install Python, micromamba and uv"
PYTHON_JOB = "|    0   N/A  N/A      4242      C   ...envs\\train\\python.exe      N/A      |\r\n"
WINDOW = "|    0   N/A  N/A      7900    C+G   C:\\Windows\\explorer.exe       N/A      |\r\n"


@pytest.fixture
def plan(tmp_path):
    return Controller(tmp_path).plan


class Recorder(remotes.Recorder):
    """A Remote that notes what it is asked."""

    def __init__(self, **answers):
        self.answers, self.calls, self.downloads = answers, {}, []
        self.artifacts = SimpleNamespace(download=self.download, forget=self.downloads.append, cache=None)

    def download(self, url, checksum, fresh=False):
        self.downloads.append((url, checksum))
        return CachedFile(CHECKOUT, "0" * 64, 1, url.rsplit("/", 1)[1])


def titles(plan):
    assert not errors(plan.findings), plan.findings
    return [step.title for step in plan.steps if step.title != TOOLS]


def carry_out(plan, title, **answers):
    [step] = [step for step in plan.steps if step.title.startswith(title)]
    remote = Recorder(**answers)
    remote.findings = remotes.carry_out([step], remote)
    return remote


def codes(plan):
    return {finding.code: finding.severity for finding in plan.findings}


@pytest.mark.parametrize(
    ("gpu", "wish", "file"),
    [
        (GTX_1050_TI, "auto", "582.28-desktop"),
        (RTX_5090, "auto", "596.49-desktop"),
        (RTX_4070, "535", "537.58-desktop"),
        (RTX_4070, "560.94", "560.94-desktop"),
        ("2860", "auto", "582.66-notebook"),
        ("2230", "auto", "596.36-quadro"),
        ("1EB8", "auto", "580.88-data-center"),
        ("1EB8", "535", "537.70-data-center"),
        ("102D", "auto", "473.81-data-center"),
    ],
)
def test_the_installer_fits_the_gpu(plan, gpu, wish, file):
    signed = {"status": "Valid", "signer": "NVIDIA Corporation"}
    [(url, _)] = carry_out(plan(host(gpu), driver=wish), "install driver", signature=signed).downloads
    assert f"/{file}" in url


@pytest.mark.parametrize("signature", [("NotSigned", ""), ("HashMismatch", "NVIDIA Corporation"), ("Valid", "Other")])
def test_an_installer_without_a_checksum_needs_nvidias_signature(plan, signature):
    with pytest.raises(GpulabError, match="not validly signed by NVIDIA"):
        answer = dict(zip(("status", "signer"), signature, strict=True))
        carry_out(plan(host(RTX_4070), driver="560.94"), "install driver", signature=answer)


def test_a_driver_that_dropped_the_gpu_is_refused(plan):
    assert codes(plan(host(GTX_1050_TI), driver="595"))["driver-dropped-gpu"] == "error"


@pytest.mark.parametrize(
    ("present", "clean", "flag"), [("537.58", False, False), ("537.58", True, True), ("596.49", False, True)]
)
def test_a_clean_installation_is_for_a_request_or_a_step_back(plan, present, clean, flag):
    made = plan(host(RTX_4070, driver=present), driver="580", driver_clean=clean)
    assert ("-clean" in carry_out(made, "install driver").calls["install"]["arguments"]) == flag


@pytest.mark.parametrize(("allowed", "due"), [(False, True), (True, True), (True, False)])
def test_no_reboot_unless_allowed_and_due(plan, allowed, due):
    remote = carry_out(plan(host(RTX_4070), driver="auto", reboot=allowed), "install driver", install=due)
    assert ("reboot" in remote.calls) == (allowed and due)
    assert [finding.code for finding in remote.findings] == ["reboot-pending"] * (due and not allowed)


def test_a_pending_reboot_is_remembered_and_installs_nothing_again(plan):
    machine = host(RTX_4070, driver="537.58", reboot={"driver": "driver 582.28 was installed"})
    assert (titles(made := plan(machine, driver="580")), codes(made)) == ([], {"reboot-pending": "warning"})
    assert titles(plan(machine, driver="580", reboot=True)) == ["reboot"]


def test_a_computation_stops_a_driver_change_and_a_window_does_not(plan):
    made = plan(host(RTX_4070, driver="537.58", processes=WINDOW + PYTHON_JOB), driver="580")
    [busy] = errors(made.findings)
    assert busy.code == "gpu-busy" and "python.exe" in busy.message and "explorer" not in busy.message
    made = plan(host(RTX_4070, driver="537.58", processes=WINDOW), driver="580")
    assert titles(made) == ["install driver 582.28 in place of 537.58"]


def test_an_update_stays_in_the_branch_and_is_not_installed_twice(plan):
    update = {"driver": "auto", "driver_update": True}
    assert titles(plan(host(RTX_4070, driver="536.23"), **update)) == ["install driver 537.58 in place of 536.23"]
    assert titles(plan(host(RTX_4070, driver="537.58"), **update)) == []
    waiting = host(RTX_4070, driver="536.23", reboot={"driver": "driver 537.58 was installed"})
    assert titles(plan(waiting, **update)) == []


def test_a_gpu_that_the_facts_lack_is_refused_as_on_linux(plan):
    assert codes(plan(host("FFFF"), driver="auto"))["gpu-too-new"] == "error"
    assert titles(plan(host("FFFF", driver="582.28"), driver="auto")) == []


def test_the_plan_says_what_a_clean_installation_deletes_and_which_reboot_is_certain(plan):
    [step] = [each for each in plan(host(RTX_4070, driver="596.49"), driver="580", reboot=True).steps if each.changes]
    assert [line.split(":")[0] for line in step.details] == ["why", "source", "deleted", "reboot"]
    waiting = host(RTX_4070, driver="582.28", reboot={"driver": "driver 582.28 was installed"})
    assert (step.reboots, plan(waiting, driver="580", reboot=True).steps[-1].reboots) == (False, True)


def test_a_job_that_started_during_the_download_stops_the_installer(plan):
    made = plan(host(RTX_4070, driver="537.58"), driver="580")
    assert "install" in carry_out(made, "install driver", nvidia_smi=WINDOW).calls
    remote = Recorder(nvidia_smi=WINDOW + PYTHON_JOB)
    with pytest.raises(GpulabError, match="left alone") as raised:
        remotes.carry_out([step for step in made.steps if step.changes], remote)
    assert ([each.code for each in raised.value.findings], list(remote.calls)) == (["gpu-busy"], ["nvidia_smi"])


def test_a_job_that_started_during_the_installation_puts_the_reboot_off(plan):
    class JobStarts(Recorder):
        def request(self, call):
            self.answers["nvidia_smi"] = PYTHON_JOB if "install" in self.calls else ""
            return super().request(call)

    made, remote = plan(host(RTX_4070, driver="537.58"), driver="580", reboot=True), JobStarts(install=True)
    findings = remotes.carry_out([step for step in made.steps if step.changes], remote)
    assert ([each.code for each in findings], "reboot" in remote.calls) == (["reboot-pending"], False)
