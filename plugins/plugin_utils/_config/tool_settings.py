"""The user's own pip, uv and conda settings, which apply where the inventory names no mirror."""

from __future__ import annotations

import configparser
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

# A file that its own tool could not read is no reason to stop.
_UNREADABLE = (OSError, ValueError, TypeError, AttributeError, LookupError, configparser.Error, yaml.YAMLError)


def own_index() -> str | None:
    return _first_url(_indexes())


def own_channel() -> str | None:
    return _first_url(_channels())


def authorities() -> str | None:
    """Return the file of certificate authorities that the user's tools trust."""
    names = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "CONDA_SSL_VERIFY")
    found = [*map(os.environ.get, names), *_pip("cert"), *(settings.get("ssl_verify") for settings in _condarcs())]
    return next((path for path in found if isinstance(path, str) and os.path.isfile(path)), None)


def _first_url(candidates: Iterator[Any]) -> str | None:
    return next((url for url in candidates if isinstance(url, str) and url.startswith(("http://", "https://"))), None)


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _indexes() -> Iterator[Any]:
    yield from map(os.environ.get, ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"))
    yield from _pip("index-url")
    for path in (os.environ.get("UV_CONFIG_FILE"), _config_home() / "uv/uv.toml", "/etc/uv/uv.toml"):
        with suppress(*_UNREADABLE):
            settings = tomllib.loads(Path(path or "").read_text(encoding="utf-8-sig"))
            yield from (index["url"] for index in settings.get("index", []) if index.get("default"))
            yield settings.get("pip", {}).get("index-url") or settings.get("index-url")


def _pip(option: str) -> Iterator[str | None]:
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return
    user = (_config_home() / "pip/pip.conf", Path.home() / ".pip/pip.conf")
    for path in (named, Path(sys.prefix, "pip.conf"), *user, "/etc/pip.conf", "/etc/xdg/pip/pip.conf"):
        with suppress(*_UNREADABLE):
            parser = configparser.RawConfigParser()
            parser.read(path or "", encoding="utf-8-sig")
            for section in ("install", "global"):
                yield from (parser.get(section, key, fallback=None) for key in (option, option.replace("-", "_")))


def _condarcs() -> Iterator[dict[str, Any]]:
    home = Path.home()
    user = (home / ".mambarc", home / ".condarc", home / ".conda/.condarc", _config_home() / "conda/.condarc")
    for path in (os.environ.get("CONDARC"), *user, "/etc/conda/.condarc", "/etc/conda/condarc"):
        with suppress(*_UNREADABLE):
            yield dict(yaml.safe_load(Path(path or "").read_text(encoding="utf-8-sig")))


def _channels() -> Iterator[str]:
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS"):
        yield f"{alias.rstrip('/')}/conda-forge"
    for settings in _condarcs():
        with suppress(*_UNREADABLE):
            yield os.path.expandvars(settings["mirrored_channels"]["conda-forge"][0])
        with suppress(*_UNREADABLE):
            yield os.path.expandvars(settings["custom_channels"]["conda-forge"]).rstrip("/") + "/conda-forge"
        with suppress(*_UNREADABLE):
            yield from (
                os.path.expandvars(url) for url in settings["channels"] if url.rstrip("/").endswith("/conda-forge")
            )
        with suppress(*_UNREADABLE):
            yield os.path.expandvars(settings["channel_alias"]).rstrip("/") + "/conda-forge"
