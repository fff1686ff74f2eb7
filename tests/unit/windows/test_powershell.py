"""Windows PowerShell 5.1 cannot run here, so its scripts are held to what it is known to have."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from ansible.plugins.loader import shell_loader

from ansible_collections.gpulab.stack.plugins.plugin_utils._remote.windows import COMMAND, SCRIPTS
from tests.hosts import images

PLANTED = [
    "$a = $b ? 1 : 2",
    "$a = $b ?? 1",
    "Get-Acl a && Get-Acl b",
    "$IsWindows",
    '"`e[0m"',
    "ConvertFrom-Json a -AsHashtable",
    "Join-Path a b c",
    "[IO.Path]::GetRelativePath('a', 'b')",
    "$start.ArgumentList",
    "if (",
]


@pytest.mark.network
@pytest.mark.skipif(sys.platform != "linux", reason="uses conda-forge's PowerShell for Linux")
def test_the_scripts_use_only_what_5_1_has(tmp_path):
    (tmp_path / "planted.ps1").write_text("\n".join(PLANTED))
    scripts = sorted(SCRIPTS.glob("*.ps1"))
    assert scripts and all(script.read_bytes().isascii() for script in scripts)
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "HOME": str(tmp_path)}
    prefix = images.conda_prefix("powershell", "powershell")
    quiet |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_ROOT": str(prefix / "lib/dotnet")}
    command = [
        prefix / "bin/pwsh",
        "-NoProfile",
        Path(__file__).parent / "only_5_1.ps1",
        *scripts,
        tmp_path / "planted.ps1",
    ]
    done = subprocess.run(command, env=os.environ | quiet, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    places = {line.split()[0] for line in done.stdout.splitlines()}
    assert places == {f"planted.ps1:{line}" for line in range(1, len(PLANTED) + 1)}, done.stdout + done.stderr


@pytest.mark.parametrize("shell", ["powershell", "cmd"])
def test_the_command_begins_as_winrm_and_psrp_expect(shell):
    own = shell_loader.get(shell)._encode_script("x", strict_mode=False, preserve_rc=False)
    assert COMMAND.split()[:-1] == own.split()[:-1]
