"""Keep credentials out of everything that is shown or stored."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import SplitResult

_USERINFO = re.compile(r"(?<=://)(?:[^/\s:\[]+:(?!\d+/)\S*|[^/\s]*)@")  # the first form: a password with a bare slash
# A repository's address has a further @, before its ref.
_GIT_USERINFO = re.compile(r"(git\+\w+://)[^/\s]*@(?=[^/\s@]*/)")
# Signed links carry their secret in the query, and conda channels in a /t/TOKEN/ folder.
_QUERY = re.compile(r"(https?://[^\s?#]*)\?[^\s#'\"`)]*")
_TOKEN = re.compile(r"(https?://(?:[^\s?#/]*(?=/t/)|[^\s?#]*?(?=/t/[\w.%=+~-]{8,}/)))/t/[^\s?#/]+(?=/)")


def redact(text: str) -> str:
    """Remove the user, password, token and query from every URL in a text."""
    return _TOKEN.sub(r"\1", _QUERY.sub(r"\1", _USERINFO.sub("", _GIT_USERINFO.sub(r"\1", text))))


def without_login(url: SplitResult) -> SplitResult:
    """Remove only the user and password, from a URL that will still be used or compared."""
    return url._replace(netloc=url.netloc.rpartition("@")[2])


def redact_data(data: Any) -> Any:
    """Copy data as plain JSON values, with every text in it redacted."""
    if isinstance(data, Mapping):
        return {str(key): redact_data(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [redact_data(item) for item in data]
    return (
        data if data is None or type(data) in (bool, int, float) else redact("".join(str(data)))
    )  # join: Ansible's own str types
