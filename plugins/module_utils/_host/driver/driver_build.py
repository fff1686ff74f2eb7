"""The kernel module on disk: building it, looking at it, and the key that signs it."""

import glob
import os
import re
from typing import Dict, List, Optional

from ..lib.base import HostError, must, read_text, run, set_link, write_text
from ..lib.family import is_enterprise
from ..lib.shapes import TypedDict
from ..packages.apt_undo import ENVIRONMENT
from . import initramfs, kernel_choice, module_files
from .driver_stash import STASH

_SHIM_KEY = "/var/lib/shim-signed/mok/MOK"
_DKMS_KEY = "/var/lib/dkms/mok"
_KILLED_IN_DKMS = "(bad exit status: 137)"  # all that its invoke_command says of a SIGKILL
COMPILER_SETTING = "/etc/dkms/gpulab-compiler.conf"
# DKMS reads this after the module's own dkms.conf. Before 3.0.13 it drops CC, and Ubuntu's dkms.conf may set another.
_COMPILER_TEXT = r"""# Written by gpulab. Builds NVIDIA's module with the kernel's own gcc, if that is installed.
gpulab_gcc=$(sed -n -e 's/^CONFIG_CC_VERSION_TEXT="[^ ]*\(gcc-[0-9]*\) .*/\1/p' \
    -e 's/^CONFIG_GCC_VERSION=\([0-9]\+\)[0-9]\{4\}$/gcc-\1/p' "/boot/config-$kernelver" 2> /dev/null | head -n 1)
if [ -n "$gpulab_gcc" ] && [ -n "${MAKE[0]}" ] && command -v "$gpulab_gcc" > /dev/null; then
    MAKE[0]="export CC=$gpulab_gcc; ${MAKE[0]} CC=$gpulab_gcc"
fi
"""

Kernel = TypedDict(
    "Kernel",
    {
        "version": Optional[str],  # of its NVIDIA module
        "signed": bool,
        "headers": bool,
        "initramfs": int,  # bytes
        "compiler": Optional[str],
    },
)
# The arguments of `require`.
ModuleNeeds = TypedDict("ModuleNeeds", {"version": str, "kernels": List[str], "prebuilt": bool, "signed": bool})


def survey() -> Dict[str, Kernel]:
    """Return what is known of the running kernel and of each installed one, by release."""
    paths, compilers = module_files.kernel_modules(), module_files.kernel_compilers()
    images = [path[len("/boot/vmlinuz-") :] for path in glob.glob("/boot/vmlinuz-[1-9]*")]  # not 0-rescue
    kernels = {}  # type: Dict[str, Kernel]
    for release in set(images + [os.uname().release]):
        path = paths.get(release)
        about = run(["modinfo", path], env=ENVIRONMENT).out if path else ""
        version = re.search(r"^version: *(\S+)", about, re.M)
        kernels[release] = {
            "version": version.group(1) if version else None,
            "signed": bool(path and (re.search(r"^sig_id:", about, re.M) or _ends_in_signature(path))),
            "headers": os.path.isdir("/lib/modules/{}/build".format(release)),
            "initramfs": sum(map(os.path.getsize, initramfs.files(release))),
            "compiler": compilers.get(release),
        }
    return kernels


def require(version: str, kernels: List[str], prebuilt: bool, signed: bool) -> None:
    """Raise unless these kernels and the next boot's have this driver's module. What is missing is built first."""
    found = survey()
    needed = sorted(set(kernels) | {kernel_choice.next_kernel(found)})
    # A package's own script skips a kernel whose headers came in the same transaction, and may hide a failure.
    missing = [release for release in needed if found[release]["version"] != version]
    if missing and not prebuilt:
        _build(version, missing)
        found = survey()
    for release in needed:
        if found[release]["version"] != version:
            fix = "Install the newest kernel and its headers, reboot, and run again."
            if prebuilt and is_enterprise():
                fix = "No build that is offered fits that kernel. Boot a kernel that one fits, or wait for a new build."
            raise HostError("Kernel {} got no module of driver {}.".format(release, version), fix, "dkms-not-built")
        if signed and not found[release]["signed"]:
            fix = "Have DKMS sign modules (see docs/driver.md), or turn Secure Boot off."
            raise HostError("The module for kernel {} is not signed.".format(release), fix, "secure-boot-blocks-module")


def use_kernels_compiler(version: str) -> None:
    """Have DKMS build with each kernel's own gcc: now, and when a later kernel arrives."""
    if not module_files.kernel_compilers():
        return
    write_text(COMPILER_SETTING, _COMPILER_TEXT)
    present = {path.split("/")[-2] for path in glob.glob("/var/lib/dkms/nvidia*/" + glob.escape(version))}
    for module in sorted(present | {"nvidia", "nvidia-srv"}):
        # If the administrator has settings for the module, DKMS also reads a file for this one version.
        for path in ("/etc/dkms/{}.conf".format(name) for name in (module, module + "-" + version)):
            if not os.path.lexists(path):
                set_link(path, COMPILER_SETTING)
            if os.path.realpath(path) == os.path.realpath(COMPILER_SETTING):
                break


def _build(version: str, kernels: List[str]) -> None:
    """Have DKMS build and install this driver's module for these kernels."""
    use_kernels_compiler(version)
    sources = sorted(glob.glob("/usr/src/nvidia*-{}/dkms.conf".format(glob.escape(version))))
    for name in [os.path.basename(os.path.dirname(path))[: -len(version) - 1] for path in sources][:1]:
        for kernel in kernels:
            command = ["dkms", "install", "--force", "-m", name, "-v", version, "-k", kernel]
            fix = "This driver may be too old for that kernel: ask for a newer branch, or boot an older kernel."
            try:
                must(command, "build driver {} for kernel {}".format(version, kernel), fix, env=ENVIRONMENT)
            except HostError as error:
                raise_if_killed(error.details["message"], error.details["output"])
                raise


def raise_if_killed(message: str, output: str) -> None:
    """If DKMS says that one of its commands was killed, raise that as the cause: the driver is not to blame."""
    if _KILLED_IN_DKMS in output:
        message += " A command of DKMS was killed, perhaps for lack of memory."
        raise HostError(message, "Run again.", output=output, transient=True)


def build_errors(version: str) -> str:
    """Return the compiler's complaints. DKMS only says where its log is, and the log goes when the package does."""
    logs = glob.glob("/var/lib/dkms/nvidia*/{}/build/make.log".format(glob.escape(version)))
    logs = [log for log in logs if os.path.getmtime(log) >= os.path.getmtime(STASH)]  # not an earlier attempt's
    lines = [line for log in logs for line in (read_text(log) or "").splitlines()]
    return "\n".join([line[:300] for line in lines if re.search(r"error[: ]|not found|No space", line, re.I)][:8])


def unenrolled_key(ubuntu: bool) -> Optional[str]:
    """Return the certificate with which DKMS signs, unless it is enrolled. A missing one is made, to be enrolled."""
    settings = ["/etc/dkms/framework.conf"] + sorted(glob.glob("/etc/dkms/framework.conf.d/*.conf"))
    named = re.findall(r"^\s*mok_certificate=[\"']?([^\"'\s]+)", "\n".join(read_text(p) or "" for p in settings), re.M)
    key, certificate = (_SHIM_KEY + ".priv", _SHIM_KEY + ".der") if ubuntu else (_DKMS_KEY + ".key", _DKMS_KEY + ".pub")
    if named:
        certificate = named[-1]
    elif not os.path.exists(key) and not os.path.exists(certificate):
        os.makedirs(os.path.dirname(key), exist_ok=True)
        os.umask(0o077)
        command = ["openssl", "req", "-new", "-x509", "-nodes", "-days", "36500", "-newkey", "rsa:2048"]
        command += ["-subj", "/CN=DKMS module signing key", "-keyout", key, "-outform", "DER", "-out", certificate]
        must(command, "make a key for signing modules", "Install the package openssl.")
    ran = run(["mokutil", "--test-key", certificate], env=ENVIRONMENT)
    # Its exit status has changed meaning between releases. A key "already in the enrollment request" is not in yet.
    return None if re.search(r"already (enrolled|in db|in the built-in)", ran.out + ran.err) else certificate


def _ends_in_signature(path: str) -> bool:
    """Whether a module's file is signed. An old modinfo shows no signature."""
    with open(path, "rb") as stream:
        stream.seek(max(0, os.path.getsize(path) - 40))
        return stream.read().endswith(b"~Module signature appended~\n")
