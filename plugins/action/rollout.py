"""Controller side of the rollout module: the stages of playbooks/rollout.yml."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._host.lib.base import read_json, write_text
from ..module_utils._host.probe import apt_state as host_apt_state
from ..plugin_utils._artifacts.artifacts import Artifacts
from ..plugin_utils._config.mirrors import Mirrors
from ..plugin_utils._config.values import Values
from ..plugin_utils._core.files import check_writable
from ..plugin_utils._core.findings import Code, GpulabError, InputError, megabytes, printable
from ..plugin_utils._fleet.bundle import archive
from ..plugin_utils._fleet.rollout import by_name, jobs, uninstall, waves
from ..plugin_utils._fleet.rollout.rows import Row, outcome_text, plan_text, problems
from ..plugin_utils._hostinfo.host import Host
from ._base import GpulabAction, _plain, display

if TYPE_CHECKING:
    from ..plugin_utils._fleet.audit import Record

_OF_A_HOST = ("plan", "begin", "change", "finish")
_OF_THE_RUN = ("schedule", "admit", "rescue", "report", "judge")


class ActionModule(GpulabAction):
    OPTIONS = ("stage", "error")

    def _prepare(self, given: Mapping[str, Any]) -> None:
        """Later, where a mistake in a host's variables becomes its row."""
        self._given = given

    def act(self, options: Values) -> dict[str, Any]:
        stage = options.choice("stage", _OF_A_HOST + _OF_THE_RUN, "")
        if not stage:
            raise InputError("`stage` is missing.", "Run the playbook gpulab.stack.rollout.")
        self._job, self._options = self._variable("__gpulab_job") or "apply", options
        result: dict[str, Any] = self._on_host(stage) if stage in _OF_A_HOST else getattr(self, f"_{stage}")()
        return result

    def probe(self) -> Host:
        return self._saved.host() if self._saved else super().probe()

    def apt_state(self) -> Mapping[str, Any] | None:
        return self._saved.apt if self._saved else self.remote.call(host_apt_state.collect)

    @cached_property
    def _saved(self) -> Record | None:
        saved = self._job == "bundle" and self._variable("gpulab_bundle_audit")
        if not saved:
            return None
        from ..plugin_utils._fleet.audit import load

        for record in load(Path(saved).expanduser()):
            if record.name == self.name:
                return record
        raise GpulabError(f"The audit {saved} does not have this host.", "Audit it, or leave it out with --limit.")

    def _on_host(self, stage: str) -> dict[str, Any]:
        """Nothing here fails the task: Ansible would end the playbook if a wave of one host failed."""
        row, extra = Row(self.name) if stage == "plan" else self._rows([self.name])[0], {}
        row.begun &= stage != "finish"
        if stage == "finish" and row.status == "planned":
            row.end("failed", "Its turn ended before the change.", "Run again.")
        try:
            super()._prepare(self._given)
            job = by_name.JOBS[self._job](self, row)
            if stage == "plan":
                extra = self._plan(job)
            else:
                getattr(job, stage)()
            if stage == "change" and row.disruptive and row.status == "failed":
                job.recover()
        except GpulabError as error:
            row.fail(error)
        except AnsibleConnectionFailure as error:
            fix = "Check that it is on, and that `ssh` reaches it with the inventory's address, account and key."
            row.end("failed", f"The host did not answer: {' '.join(str(error).split())[:600]}", fix, Code.UNREACHABLE)
        return self._keep(row) | extra | {"changed": stage == "change" and bool(row.done)}

    def _plan(self, job: jobs.Job) -> dict[str, Any]:
        config, output = self.config, self._variable("gpulab_bundle_output")
        for name in config.ignored:
            display.warning(f"gpulab has no variable {name}, and ignores it.")
        if self._job == "bundle":
            if not output:
                raise InputError("gpulab_bundle_output is missing.", "Add `-e gpulab_bundle_output=FILE`.")
            check_writable(Path(output).expanduser())
        job.plan(self._task.check_mode)
        self._write(f"share {self.name}", job.share | {"cache": str(config.cache), "locks": str(config.locks)})
        hooks = {"before": config.fleet.before, "after": config.fleet.after}
        return {"hooks": {name: str(path or "") for name, path in hooks.items()}}

    def _schedule(self) -> dict[str, Any]:
        rows = self._rows(self._variables["ansible_play_hosts_all"])
        approved, removes = self._variable("__gpulab_approved"), self._job == "uninstall"
        for row in rows if removes and approved is not None else ():
            if row.status == "planned" and uninstall.agreement(row) not in approved:
                row.end("put-off", "Its plan is no longer the one that you agreed to.", "Run again.")
        order = waves.schedule(rows, approved)
        asks = bool(self._variable("__gpulab_ask")) and not self._task.check_mode
        asks &= any((row.disruptive or removes) and row.wave is not None for row in rows)
        for row in rows:
            self._keep(row)
        self._write("hosts", [row.name for row in rows])
        text = plan_text(rows)
        if self._job != "lock":
            self._show(text)
        order = [] if asks or self._task.check_mode else order
        hosts = [name for wave in order for name in wave]
        planned = {"plan": text, "asks": asks, "hosts": hosts or ["!all"], "sizes": list(map(len, order)) or [1]}
        return planned | self._locks(rows)

    def _locks(self, rows: Iterable[Row]) -> dict[str, Any]:
        """From a worker node, whose copy of the inventory ends with the run, however that ends."""
        if not self._variable("__gpulab_return_locks"):
            return {}
        shares = filter(None, (read_json(self._spool(f"share {row.name}")) for row in rows))
        found = (path for folder in {share["locks"] for share in shares} for path in Path(folder).glob("*.lock.txt"))
        return {"locks": {str(path): path.read_text("utf-8") for path in found}}

    def _admit(self) -> dict[str, Any]:
        rows, wave = self._rows(read_json(self._spool("hosts"))), set(_plain(self._variables["ansible_play_batch"]))
        lost, going = waves.count_the_lost(rows), waves.admit(rows, wave)
        for row in going:
            row.begun = row.disruptive
        for row in (*lost, *(row for row in rows if row.name in wave)):
            self._keep(row)
        return {"going": [row.name for row in going], "canaries": [row.name for row in going if row.canary]}

    def _rescue(self) -> dict[str, Any]:
        [row] = self._rows([self.name])
        said = " ".join(str(self._options.raw("error") or "").split())[:2000]
        row.end("failed", f"A task of its turn failed: {said}", "Mend the hook, and run again.")
        return self._keep(row)

    def _report(self) -> dict[str, Any]:
        rows = self._rows(self._variables["ansible_play_hosts_all"])
        waves.count_the_lost(rows)
        shares = [read_json(self._spool(f"share {row.name}")) for row in rows if row.verdict == "ok"]
        whole = len(shares) == len(rows)
        result: dict[str, Any] = {"note": "", **self._locks(rows)}
        if self._job == "prune":
            # A host that gave no answer may be the only one that leads to some locks.
            result["note"] = self._prune_caches(shares) if whole else "The cache is left, because a host failed."
        elif self._job == "bundle" and whole and not self._task.check_mode:
            result["note"] = archive.pack(Path(self._variable("gpulab_bundle_output")).expanduser(), shares)
        told = [f"{each.severity} {each}" for each in problems(rows)]
        self._show("\n\n".join(filter(None, [*told, outcome_text(self._job, rows), result["note"]])))
        return result

    def _judge(self) -> dict[str, Any]:
        [row] = self._rows([self.name])
        reasons = [finding["message"] for finding in row.findings if finding["severity"] == "error"]
        return {
            "row": vars(row),
            "failed": row.verdict == "broken",
            "msg": printable("\n".join([row.status, *reasons])),
        }

    def _prune_caches(self, shares: list[dict[str, Any]]) -> str:
        from ..plugin_utils._artifacts.prune import prune_cache

        folders, check = {Path(share["locks"]) for share in shares}, self._task.check_mode
        lines = []
        for cache in sorted({share["cache"] for share in shares}):
            count, size = prune_cache(Artifacts(Path(cache), Mirrors(), self._say), folders, check=check)
            lines.append(f"{cache}: {count} files {'to delete' if check else 'deleted'} ({megabytes(size)})")
        return "\n".join(lines)

    def _show(self, text: str) -> None:
        if not self._variable("__gpulab_quiet"):
            display.display(printable(text))

    # Rows are kept in files: as variables, every fork would copy those of the whole fleet.
    def _rows(self, names: Iterable[str]) -> list[Row]:
        return [Row.of(read_json(self._spool(f"row {name}")) or {"name": name}) for name in _plain(list(names))]

    def _keep(self, row: Row) -> dict[str, Any]:
        self._write(f"row {row.name}", vars(row))
        return {"row": vars(row)}

    def _write(self, key: str, value: object) -> None:
        write_text(self._spool(key), json.dumps(value))

    def _spool(self, key: str) -> str:
        return str(self.run_dir / f"gpulab-rollout-{archive.key_of(key)}")
