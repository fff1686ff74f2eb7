"""`gpulab audit --from`: the table, JSON, CSV and the page."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._fleet import audit as _audit
from gpulab.cli import main
from tests.audit.fleet import fleet, found, machine, record, write
from tests.browser import chromium, visit

MARKUP = "</script><img src=x onerror=alert(1)>\"'"


def audit(capsys, *arguments):
    status = main(["audit", "--json", *map(str, arguments)])
    return status, json.loads(capsys.readouterr().out)


def test_json_has_each_host_and_the_odd_one(tmp_path, capsys):
    status, report = audit(capsys, "--from", write(tmp_path / "saved", fleet(18)))
    hosts = report["hosts"]
    assert (status, report["verdict"], len(hosts)) == (1, "broken", 18)
    assert {name: [f["code"] for f in host["findings"]] for name, host in hosts.items() if host["findings"]} == {
        "robotics02": ["driver-library-mismatch"],
        "robotics05": ["dkms-not-built"],
        "teaching04": ["gpu-too-old"],
        "teaching05": ["unreachable"],
        "vision03": ["driver-too-old", "driver-too-old"],
    }
    odd = {name: host["odd"] for name, host in hosts.items() if host["odd"]}
    assert odd == {"vision03": {"driver": "550.120"}, "robotics02": {"driver": "550.120"}}
    seen = hosts["vision01"]["seen"]
    assert (seen["gpus"], seen["driver"], seen["cuda"]) == (["NVIDIA GeForce RTX 3090"], "550.120", "12.4")
    assert seen["environments"][0]["frameworks"] == ["torch==2.5.1+cu124"]


@pytest.mark.parametrize(("chosen", "status"), [([0, 13], 0), ([0, 14], 3), ([0, 14, 6], 1)])
def test_exit_status(tmp_path, capsys, chosen, status):
    records = list(fleet(18))
    assert audit(capsys, "--from", write(tmp_path / "saved", [records[at] for at in chosen]))[0] == status


def test_like_hosts_share_a_line_of_the_table(tmp_path, capsys):
    main(["audit", "--from", write(tmp_path / "saved", fleet(18))])
    out = capsys.readouterr().out
    assert re.search(r"vision01, vision02 and 3 more +ok +RTX 3090 +ubuntu-24.04 +550.120 +12.4 +8.9.7 +1\n", out)
    assert re.search(r"vision03 +broken .* 470.256.02\* ", out)


def test_what_a_host_says_stays_text(tmp_path, capsys):
    hostile = record("=cmd|x", machine(), found(f"@A1;=1+1\n{MARKUP}\x1b[2J", "torch-1.4.0"), lab=f"-{MARKUP}")
    page, table = tmp_path / "a.html", tmp_path / "a.csv"
    main(["audit", "--from", write(tmp_path / "saved", [hostile]), "--html", str(page), "--csv", str(table)])
    assert "\x1b" not in capsys.readouterr().out
    assert "<img" not in page.read_text()
    assert not re.search(r"<[^>]*\s(src|href)=[\"']|url\(|@import", page.read_text())
    [row] = csv.DictReader(table.open(newline=""))
    assert (row["host"], row["lab"]) == ("'=cmd|x", f"'-{MARKUP}")
    assert row["environments"].startswith("'@A1;'=1+1")


def test_a_saved_audit_is_private_and_has_no_credentials(tmp_path):
    variables = {"gpulab_mirrors": {"pypi": "https://ada:hunter2@mirror.invalid/simple"}, "gpulab_driver": 580}
    write(tmp_path / "saved", [record("h", machine(), variables=variables)])
    assert "hunter2" not in (tmp_path / "saved").read_text()
    assert (tmp_path / "saved").stat().st_mode & 0o077 == 0
    [loaded] = _audit.load(tmp_path / "saved")
    assert (loaded.host(), loaded.config().driver.named) == (machine().host(), "580")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2', 1), "format 2"),
        (lambda text: text[:-100], "Line 3"),
        (lambda text: text.replace('"variables":{}', '"variables":[]'), "Line 2"),
        (lambda text: "".join(text.splitlines(True)[:2]), "saved with 2"),
        (lambda text: "[" * 5000, "not a saved audit"),
    ],
)
def test_a_damaged_file_is_refused_and_no_report_written(tmp_path, capsys, damage, said):
    saved = tmp_path / "saved"
    write(saved, fleet(2))
    saved.write_text(damage(saved.read_text()))
    status, report = audit(capsys, "--from", saved, "--html", tmp_path / "a.html")
    assert status == 2
    assert said in report["findings"][0]["message"]
    assert list(tmp_path.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--driver 12.4", "not a driver version"),
        ("--html missing/a.html", "Cannot write"),
        ("--from a --csv ./a", "same file"),
        ("--from a -i b", "reaches no host"),
        ("-i missing", "no inventory at missing"),
    ],
)
def test_wrong_usage_is_refused_before_any_host_is_asked(tmp_path, monkeypatch, capsys, arguments, said):
    monkeypatch.chdir(tmp_path)
    status, report = audit(capsys, *arguments.split())
    assert status == 2
    assert said in report["findings"][0]["message"]


VISITOR = """
const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const names = () => shown("tr[data-rank]").map((row) => row.cells[0].textContent);
const set = (id, value) => {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
};
const seen = { first: names().length, images: document.images.length };
seen.spills = document.documentElement.scrollWidth > innerWidth;
document.getElementById("more").click();
seen.all = names().length;
set("words", "user11/ 1080");
seen.filtered = names();
set("words", "");
set("lab", "2");
const driver = document.querySelectorAll("thead button")[4];
seen.sorted = [0, 1].map(() => (driver.click(), shown("tr[data-rank]")[0].cells[4].textContent));
set("lab", "");
set("words", "mismatch");
shown("tbody th button").find((button) => button.textContent === "robotics02").click();
seen.chosen = [names(), shown(".problem").map((problem) => problem.innerText)];
set("words", "");
set("state", "odd");
seen.odd = names();
"""


@pytest.mark.parametrize("count", [324, pytest.param(2000, marks=pytest.mark.slow)])
def test_the_page_in_a_browser(tmp_path, count):
    chromium()
    records = list(fleet(count))
    host = machine()
    host.files["/etc/os-release"] = "ID=debian\nVERSION_ID=12\n"
    records[0] = replace(records[0], name=MARKUP, evidence=host.evidence())
    main(["audit", "--from", write(tmp_path / "saved", records), "--html", str(tmp_path / "a.html")])
    seen = visit(tmp_path / "a.html", VISITOR)
    assert (seen["first"], seen["all"], seen["images"], seen["spills"]) == (300, count, 0, False)
    assert seen["filtered"] == ["teaching04"]
    assert seen["sorted"] == ["470.256.02", "550.120"]
    names, [problem] = seen["chosen"]
    assert names == ["robotics02"]
    assert "sudo reboot" in problem
    assert seen["odd"] == [MARKUP]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_5000_hosts_fit_in_500_mb(tmp_path):
    saved = write(tmp_path / "saved", fleet(5000))
    script = "import sys, gpulab.cli; gpulab.cli.main(); print(open('/proc/self/status').read(), file=sys.stderr)"
    files = ["--html", tmp_path / "a.html", "--csv", tmp_path / "a.csv", "--json"]
    done = subprocess.run([sys.executable, "-c", script, "audit", "--from", saved, *files], capture_output=True)
    assert len(json.loads(done.stdout)["hosts"]) == 5000
    assert int(re.search(rb"VmHWM:\s+(\d+) kB", done.stderr)[1]) < 500_000
