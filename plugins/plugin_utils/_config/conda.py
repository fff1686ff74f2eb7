"""The variables of the miniconda role."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from .declarations import CondaKind, Variables
from .values import Values


@dataclass(frozen=True)
class CondaConfig:
    kind: CondaKind = "conda-forge"
    path: str | None = None  # of the existing conda; None takes the first that the probe found
    installer: str | None = None  # a URL or a file, instead of the one in the facts
    checksum: str | None = None
    terms_accepted: bool = False
    init: Literal["auto", "true", "false"] = "auto"


def read_conda(values: Values) -> CondaConfig:
    given = values.text(Variables.conda.name) or ""
    path = given if re.match(r"[/~]|[A-Za-z]:[\\/]", given) else None
    automatic = str(Variables.conda_init.raw(values)).lower() == "auto"
    checksum = Variables.conda_checksum.read(values)
    config = CondaConfig(
        kind="existing" if path else Variables.conda.read(values),
        path=path,
        installer=Variables.conda_installer.read(values),
        checksum=checksum and checksum.lower(),
        terms_accepted=Variables.accept_anaconda_terms.read(values),
        init="auto" if automatic else "true" if values.flag(Variables.conda_init.name) else "false",
    )
    if config.kind == "miniconda" and not config.terms_accepted:
        raise Variables.conda.error(
            values,
            "is miniconda, whose installer accepts Anaconda's terms of service on your behalf",
            "Read them and set `gpulab_accept_anaconda_terms: true`, or write `gpulab_conda: miniforge`.",
        )
    if config.installer and config.kind not in ("miniconda", "miniforge"):
        fix = "Say which installer it is: `gpulab_conda: miniconda` or `gpulab_conda: miniforge`."
        raise Variables.conda_installer.error(values, "is set, but gpulab_conda names no installer", fix)
    needs_checksum = config.checksum or "://" in (config.installer or "")
    if needs_checksum and not re.fullmatch(r"sha256:[0-9a-f]{64}", config.checksum or ""):
        fix = "Write `gpulab_conda_checksum: sha256:HEX`, with the checksum that the installer's publisher gives."
        raise Variables.conda_checksum.error(values, "is missing or malformed", fix)
    return config
