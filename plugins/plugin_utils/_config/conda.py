"""The variables of the miniconda role."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from .values import Values

Kind = Literal["conda-forge", "miniconda", "miniforge", "existing"]


@dataclass(frozen=True)
class CondaConfig:
    kind: Kind = "conda-forge"
    path: str | None = None  # of the existing conda; None takes the first that the probe found
    installer: str | None = None  # a URL or a file, instead of the one in the facts
    checksum: str | None = None
    terms_accepted: bool = False
    init: Literal["auto", "true", "false"] = "auto"


def read_conda(values: Values) -> CondaConfig:
    given = values.text("gpulab_conda") or ""
    path = given if re.match(r"[/~]|[A-Za-z]:[\\/]", given) else None
    kinds: tuple[Kind, ...] = ("conda-forge", "miniconda", "miniforge", "existing")
    init = str(values.raw("gpulab_conda_init") or "").lower()
    automatic = values.raw("gpulab_conda_init") is None or init == "auto"
    checksum = values.text("gpulab_conda_checksum")
    config = CondaConfig(
        kind="existing" if path else values.choice("gpulab_conda", kinds, "conda-forge"),
        path=path,
        installer=values.text("gpulab_conda_installer"),
        checksum=checksum and checksum.lower(),
        terms_accepted=values.flag("gpulab_accept_anaconda_terms"),
        init="auto" if automatic else "true" if values.flag("gpulab_conda_init") else "false",
    )
    if config.kind == "miniconda" and not config.terms_accepted:
        raise values.error(
            "gpulab_conda",
            "is miniconda, whose installer accepts Anaconda's terms of service on your behalf",
            "Read them and set `gpulab_accept_anaconda_terms: true`, or write `gpulab_conda: miniforge`.",
        )
    if config.installer and config.kind not in ("miniconda", "miniforge"):
        fix = "Say whose it is: `gpulab_conda: miniconda` or `gpulab_conda: miniforge`."
        raise values.error("gpulab_conda_installer", "is set, but gpulab_conda names no installer", fix)
    needs_checksum = config.checksum or "://" in (config.installer or "")
    if needs_checksum and not re.fullmatch(r"sha256:[0-9a-f]{64}", config.checksum or ""):
        fix = "Write `gpulab_conda_checksum: sha256:HEX`, with the checksum that the installer's publisher gives."
        raise values.error("gpulab_conda_checksum", "is missing or malformed", fix)
    return config
