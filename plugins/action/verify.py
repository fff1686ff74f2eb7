"""Controller side of the verify module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._host.environment import verify as host_verify
from ..module_utils._host.lib import layout
from ..plugin_utils._components.environment.verification import explained, needs_of
from ..plugin_utils._config.values import Values
from ..plugin_utils._core.findings import InputError, printable
from ._base import GpulabAction, display


class ActionModule(GpulabAction):
    OPTIONS = ("python", "framework", "expect", "libraries")
    VARIABLES = ("prefix", "scope", "facts")

    def act(self, options: Values) -> dict[str, Any]:
        python = options.text("python")
        if python is None:
            raise InputError("`python` is missing.", "Give the path of the interpreter to verify.")
        expect = options.choice("expect", ("auto", "gpu", "cpu", "linked"), "auto")
        module = options.choice("framework", ("auto", "torch", "tensorflow", "jax", "mindspore"), "auto")
        host = self.probe()
        result, libraries = (
            ("gpu" if host.usable_gpus else "cpu") if expect == "auto" else expect,
            options.texts("libraries"),
        )

        def verify(needs: Mapping[str, Any]) -> host_verify.Report:
            return self.remote.call(
                host_verify.interpreter,
                python=python,
                expect=result,
                module=None if module == "auto" else module,
                libraries=[*needs.get("libraries", ()), *libraries],
                tools=layout.Layout(host.prefix.path).link(layout.TOOLS),
                read_only=True,
                programs=needs.get("programs"),
                finds=needs.get("finds", ()),
            )

        with explained(self.facts, "Verification"):
            report = verify({})
            if expect == "linked" and (needs := needs_of(report, host.platform.os, self.facts)):
                report = verify(needs)
        for gpu in report["passed_over"]:
            display.warning(printable(f"{self.name}: GPU {gpu['number']} was not tried: {gpu['why']}."))
        keys = ("result", "framework", "version", "python", "devices", "libraries", "passed_over")
        return {key: report.get(key) for key in keys}
