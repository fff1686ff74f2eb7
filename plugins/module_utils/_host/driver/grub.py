"""Which kernel GRUB boots: by default, and at the next boot only.

The default is GRUB_DEFAULT, in a file of gpulab's own that grub-mkconfig reads after /etc/default/grub. For one boot,
`next_entry` in GRUB's environment overrules it. GRUB clears that before it starts the kernel, if it can write there.
"""

import os
import re
import shutil
from typing import Optional

from ..lib.base import HostError, must, read_text, run, write_text
from ..lib.paths import matches
from ..packages.apt_undo import ENVIRONMENT
from .driver_record import GRUB_MENU, GRUB_SETTING

_GRUB_ENVIRONMENT = "/boot/grub/grubenv"
_HEAD = "# Written by gpulab. See `gpulab update --check`. To undo it, delete this file and run update-grub.\n"
# Without it, a kernel that panics, or that finds no root file system, waits for someone at the console.
_RESTART = 'GRUB_CMDLINE_LINUX="panic=30 $GRUB_CMDLINE_LINUX"\n'
# 10_linux gives each entry an id that no translation changes. Only the entries of a submenu are indented.
_ENTRY = re.compile(r"^(\t?)(submenu|menuentry) .* '(gnulinux-[\w.+~/:-]+)' \{$", re.M)


def is_present() -> bool:
    return os.path.exists(GRUB_MENU) and bool(shutil.which("update-grub", path=ENVIRONMENT["PATH"]))


def chosen_default() -> str:
    """Return the entry that the administrator has made the default, or "" if it is the newest kernel. Needs no root."""
    paths = matches("/etc/default/grub") + sorted(matches("/etc/default/grub.d/*.cfg"))
    text = "\n".join(read_text(path) or "" for path in paths if path != GRUB_SETTING)
    values = re.findall(r"^\s*(?:export\s+)?GRUB_DEFAULT=(?:\"([^\"\n]*)|'([^'\n]*)|([^\s#]*))", text, re.M)
    default = "".join(values[-1]) if values and os.path.exists(GRUB_MENU) else ""
    if default == "saved":
        default = "".join(re.findall(r"^saved_entry=(.*)", read_text(_GRUB_ENVIRONMENT) or "", re.M))
    # The first entry, also by its id or its title, and the first of the submenu.
    return "" if re.fullmatch(r"0?|1>0|gnulinux-simple-.*|Ubuntu|\w+ GNU/Linux", default) else default


def set_default(release: str, restart_on_panic: bool = False) -> None:
    entry = _entry(release)
    # With GRUB_SAVEDEFAULT, a boot of this entry would keep it as the default after this file is gone.
    text = "{}GRUB_DEFAULT='{}'\nGRUB_SAVEDEFAULT=false\n".format(_HEAD, entry)
    text += _RESTART if restart_on_panic and _can_write() else ""
    if read_text(GRUB_SETTING) != text or not _is_default(entry):
        _change_setting(text)
    if not _is_default(entry):
        message = "GRUB did not take kernel {} as its default from {}.".format(release, GRUB_SETTING)
        raise HostError(message, "Remove GRUB_DEFAULT from the files that come after it in that folder.")


def reset_default() -> None:
    if os.path.exists(GRUB_SETTING):
        _change_setting(_HEAD)  # it goes last, so that the next run finds it if the menu was not made
        os.unlink(GRUB_SETTING)


def boot_once(release: str) -> None:
    must(["grub-reboot", _entry(release)], "have GRUB boot kernel {} once".format(release), env=ENVIRONMENT)


def forget_once() -> None:
    """GRUB cannot clear it by itself on LVM, RAID, Btrfs or ZFS."""
    if re.search(r"^next_entry=.", read_text(_GRUB_ENVIRONMENT) or "", re.M):
        must(["grub-editenv", _GRUB_ENVIRONMENT, "unset", "next_entry"], "clear GRUB's next entry", env=ENVIRONMENT)


def entry_in(menu: str, release: str) -> Optional[str]:
    """Return a kernel's entry in the text of a grub.cfg, as GRUB_DEFAULT and grub-reboot name it."""
    submenu = ""
    for indented, kind, name in _ENTRY.findall(menu):
        if kind == "submenu":
            submenu = name + ">"
        elif name.startswith("gnulinux-{}-advanced-".format(release)):
            return str(submenu + name if indented else name)
    return None


def asks_for_password(menu: str, entry: str) -> bool:
    """Hardening guides add --unrestricted to the entries, but 10_linux does not pass it on to their submenu."""
    lines = [found.group() for found in _ENTRY.finditer(menu) if found.group(3) in entry.split(">")]
    guarded = re.search(r"^\s*set superusers=", menu, re.M)
    return bool(guarded) and not all("--unrestricted" in line for line in lines)


def _entry(release: str) -> str:
    """A kernel's script that failed before it came to GRUB has left the menu as it was."""
    if not entry_in(read_text(GRUB_MENU) or "", release):
        _update()
    entry = entry_in(read_text(GRUB_MENU) or "", release)
    if not entry:
        raise HostError("GRUB's menu has no entry for kernel {}.".format(release), "See `sudo update-grub`.")
    if asks_for_password(read_text(GRUB_MENU) or "", entry):
        message = "GRUB would ask for its password before it boots kernel {}.".format(release)
        fix = "Set GRUB_DISABLE_SUBMENU=y, give the entries --unrestricted, and run `sudo update-grub`."
        raise HostError(message, fix + " Or keep kernels out of updates with `apt-mark hold`.")
    return entry


def _change_setting(text: str) -> None:
    """Write the setting. It stays as it was if the menu cannot be made."""
    before = read_text(GRUB_SETTING)
    write_text(GRUB_SETTING, text)
    try:
        if is_present():
            _update()
    except HostError:
        os.unlink(GRUB_SETTING) if before is None else write_text(GRUB_SETTING, before)
        raise


def _can_write() -> bool:
    """Whether GRUB can clear `next_entry`, by the list in its 00_header. If not, a reset would not help."""
    asked = (run(["grub-probe", "--target=" + what, "/boot/grub"], 60, ENVIRONMENT) for what in ("abstraction", "fs"))
    return not {"diskfilter", "lvm", "btrfs", "zfs"} & {word for ran in asked for word in ran.out.split()}


def _is_default(entry: str) -> bool:
    return 'set default="{}"'.format(entry) in (read_text(GRUB_MENU) or "")


def _update() -> None:
    must(["update-grub"], "update GRUB's menu", "Fix what the output names, then run again.", env=ENVIRONMENT)
