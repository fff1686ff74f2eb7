"""What a host remembers between runs: who is changing it, what was changed, and notes for the next plan.

`prefix` is None for what concerns the whole machine, as the driver does.
"""

import contextlib
import json
import os
import socket
import time
from typing import Any, Dict, List, Optional

from .driver import driver_record
from .lib import layout
from .lib.base import WINDOWS, HostError, read_json, write_json
from .lib.mutex import is_held, locked

Json = Dict[str, Any]

FORMAT = 1
SYSTEM = "/var/lib/gpulab/journal"
CLAIM_LASTS = 6 * 3600
# A controller elsewhere cannot be asked whether it lives. Its claim ends when nothing has been at work for this long.
CLAIM_RESTS = 20 * 60


def claim(prefix: Optional[str], holder: Json, entry: Json, probed: float, dead: Optional[Json]) -> Optional[Json]:
    """Take this host's turn and record `entry`; or say why not: another's `holder`, or a plan that is `stale`.

    The plan rests on a probe of `probed` seconds ago. `dead` is a holder whose process is known to have ended.
    """
    path = _own(prefix, ".claim")
    if prefix is None and not _rival(prefix, holder, dead) and _driver_changed(probed):
        return {"stale": True}
    # A full disk must not keep a run from making room, nor a prefix that is read-only from being verified.
    with contextlib.suppress(OSError, HostError), locked(_guarded(prefix, ".mutex"), 60):
        other = _rival(prefix, holder, dead)
        if other:
            return {"holder": other, "path": path}
        last = _entries(prefix)[-1:]
        if last and last[0].get("run") != entry["run"] and 0 <= _age(_own(prefix, ".jsonl")) < probed:
            return {"stale": True}
        write_json(path, holder)
        _append(prefix, entry)
    return None


def release(prefix: Optional[str], holder: Json, entry: Json) -> None:
    with contextlib.suppress(OSError, HostError):
        if read_json(_guarded(prefix, ".claim")) == holder:
            try:
                _append(prefix, entry)
            finally:
                os.unlink(_own(prefix, ".claim"))


def others_at_work(prefix: str) -> bool:
    """Whether another host that shares this prefix is changing it."""
    paths = (os.path.join(_folder(prefix), name) for name in layout.listdir(_folder(prefix)))
    return any(
        path.endswith(".claim") and path != _own(prefix, ".claim") and _age(path) < CLAIM_LASTS for path in paths
    )


def driver_at_work() -> bool:
    return os.path.exists(_own(None, ".claim")) and _age(_own(None, ".claim")) < CLAIM_LASTS


def history(prefix: str) -> List[Json]:
    entries = _entries(prefix) + ([] if WINDOWS else _entries(None))
    return sorted(entries, key=lambda entry: str(entry.get("time")))


def set_note(prefix: Optional[str], name: str, note: Optional[Json]) -> None:
    _guarded(prefix, "")
    path = os.path.join(_folder(prefix), "notes", name + ".json")
    if note is not None:
        write_json(path, dict(note, format=FORMAT))
    elif os.path.exists(path):
        os.unlink(path)


def notes(prefix: str) -> Json:
    found = {}
    for place in [prefix] if WINDOWS else [prefix, None]:
        folder = os.path.join(_folder(place), "notes")
        for name in layout.listdir(folder):
            if name.endswith(".json"):
                found[name[:-5]] = read_json(os.path.join(folder, name))
    return found


def _rival(prefix: Optional[str], holder: Json, dead: Optional[Json]) -> Optional[Json]:
    path = _own(prefix, ".claim")
    other = read_json(path)
    if not isinstance(other, dict) or "run" not in other or other in (holder, dead):
        return None
    with contextlib.suppress(OSError):
        if any(map(is_held, _mutexes(prefix))):
            os.utime(path)
        if abs(_age(path)) < CLAIM_RESTS:
            return other
    return None


def _mutexes(prefix: Optional[str]) -> List[str]:
    """Those that a run holds during its long calls."""
    if prefix is None:
        return [driver_record.LOCK]
    where = layout.Layout(prefix)
    return [where.mutex, os.path.join(where.store, ".mutex"), os.path.join(where.private, "toolkits.lock")]


def _driver_changed(probed: float) -> bool:
    """Whether the probe saw the driver halfway through a change, which has ended now."""
    if not os.path.exists(driver_record.RECORD):
        return False
    from .driver import driver, driver_change

    with contextlib.suppress(OSError, HostError):  # the plan has a step that tries again, and says why not
        ended = not driver_record.unsettled(driver_change.settle(), driver.boot_id())
        return ended and 0 <= _age(driver_record.RECORD) < probed
    return False


def _append(prefix: Optional[str], entry: Json) -> None:
    now = time.time()
    stamp = "{}.{:06d}Z".format(time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)), int(now % 1 * 1e6))
    with open(_own(prefix, ".jsonl"), "ab+") as stream:
        stream.seek(max(0, stream.tell() - 1))
        torn = stream.read(1) not in (b"", b"\n")
        line = json.dumps(dict(entry, format=FORMAT, time=stamp), sort_keys=True)
        stream.write((("\n" if torn else "") + line + "\n").encode("ascii"))


def _entries(prefix: Optional[str]) -> List[Json]:
    """The last megabyte's. A line that a crash tore is passed over."""
    entries = []
    with contextlib.suppress(OSError), open(_own(prefix, ".jsonl"), "rb") as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - (1 << 20)))
        for line in stream:
            with contextlib.suppress(ValueError):
                entries.append(json.loads(line.decode("ascii")))
    return [entry for entry in entries if isinstance(entry, dict)]


def _folder(prefix: Optional[str]) -> str:
    return SYSTEM if prefix is None else os.path.join(layout.Layout(prefix).private, "journal")


def _own(prefix: Optional[str], ending: str) -> str:
    """By host, since hosts may share a prefix."""
    return os.path.join(_folder(prefix), socket.gethostname() + ending)


def _guarded(prefix: Optional[str], ending: str) -> str:
    """Root writes nothing where another user could have laid a link."""
    from .environment.generations import _refuse_shared_root

    if prefix is not None:
        _refuse_shared_root(prefix)
    return _own(prefix, ending)


def _age(path: str) -> float:
    return time.time() - os.path.getmtime(path)
