"""The variables that apply only to Windows hosts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .declarations import Variables
from .setting import Setting
from .toolkit import Installer, read_installer
from .values import Values


@dataclass(frozen=True)
class WindowsConfig:
    visual_studio: str = "auto"  # auto, true, false or a year
    driver_clean: bool = False
    driver_installer: Installer | None = None
    transfer_port: int | None = 0  # 0: any; None: no downloads from the controller


def read_windows(values: Values, base_dir: Path) -> WindowsConfig:
    studio = _word(values, Variables.visual_studio, r"20\d\d", "a year such as 2022")
    port = _word(values, Variables.transfer_port, r"[1-9]\d{3}|[1-5]\d{4}|6[0-4]\d{3}", "a port from 1000 to 64999")
    installer = Variables.driver_installer.read(values)
    return WindowsConfig(
        visual_studio=studio,
        driver_clean=Variables.driver_clean.read(values),
        driver_installer=read_installer(Values({"installer": installer}), base_dir),
        transfer_port=None if port == "false" else int(port) if port.isdigit() else 0,
    )


def _word(values: Values, setting: Setting, pattern: str, example: str) -> str:
    raw = setting.raw(values)
    word = str(raw).strip().lower()
    word = {"yes": "true", "no": "false"}.get(word, word)
    if word not in ("auto", "true", "false") and not re.fullmatch(pattern, word, re.ASCII):
        raise setting.error(values, f"is {raw!r}", f"Write `auto`, `false` or {example}.")
    return word
