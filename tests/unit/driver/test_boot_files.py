"""GRUB's menu and the initramfs hold copies of gpulab's settings. A run that is cut off must not leave those behind."""

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.driver import grub
from ansible_collections.gpulab.stack.plugins.module_utils._host.uninstall import driver as uninstall


class Killed(BaseException):
    pass


def rebuilding(setting, copies):
    """A command that copies the setting. It is killed the first time."""

    def rebuild():
        copies.append(setting.read_text() if setting.exists() else "")
        if len(copies) == 1:
            raise Killed

    return rebuild


def test_grubs_menu_is_made_again(tmp_path, monkeypatch):
    setting, menus = tmp_path / "zz-gpulab.cfg", []
    setting.write_text("GRUB_DEFAULT='the old kernel'\n")
    monkeypatch.setattr(grub, "GRUB_SETTING", str(setting))
    monkeypatch.setattr(grub, "is_present", lambda: True)
    monkeypatch.setattr(grub, "_update", rebuilding(setting, menus))
    with pytest.raises(Killed):
        grub.reset_default()
    grub.reset_default()
    assert (len(menus), "GRUB_DEFAULT" in menus[-1], setting.exists()) == (2, False, False)


def test_nouveaus_ban_goes_only_after_the_initramfs_is_rebuilt(tmp_path, monkeypatch):
    ban, images = tmp_path / "ban.conf", []
    ban.write_text("blacklist nouveau\n")
    monkeypatch.setattr(uninstall.initramfs, "rebuild", rebuilding(ban, images))
    with pytest.raises(Killed):
        uninstall._lift_ban(str(ban))
    assert ban.exists()
    uninstall._lift_ban(str(ban))
    assert (images, ban.exists()) == (["", ""], False)
