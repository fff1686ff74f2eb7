"""docs/reference.md is made from the roles' argument specs and the modules' documentation: `make reference`."""

import ast
import json
from pathlib import Path

import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._config.inventory.schema import as_markdown

CHECKOUT = Path(__file__).parents[1]
PAGE = CHECKOUT / "docs/reference.md"
# A variable stands under the first role that reads it.
FIRST = ("framework", "miniconda", "nvidia_driver", "cuda_toolkit", "cudnn", "nvidia_docker", "visual_studio")
HEAD = """\
# Reference

`make reference` writes this page from the roles' argument specs and the modules' documentation, which
`ansible-doc` also shows. Each role works alone in any playbook.
`gpulab COMMAND --help` describes a command.
"""


def prose(description):
    text = description if isinstance(description, str) else " ".join(description)
    return as_markdown(" ".join(text.split())).replace("|", "\\|")


def rows(options, seen, above=""):
    for key, option in options.items():
        if (name := above + key) not in seen:
            seen.add(name)
            default = f"`{json.dumps(option['default']).strip(chr(34))}`" if "default" in option else ""
            yield f"| `{name}` | {'required' if option.get('required') else default} | {prose(option['description'])} |"
        yield from rows(option.get("options", {}), seen, f"{name}.")


def section(title, summary, heading, lines):
    table = [f"| {heading} | Default | Meaning |", "|---|---|---|", *lines, ""] if lines else []
    return "\n".join([f"## {title}", "", f"{prose(summary).rstrip('.')}.", "", *table])


def page():
    sections, seen = [HEAD], set()
    for role in dict.fromkeys([*FIRST, *sorted(path.name for path in (CHECKOUT / "roles").iterdir())]):
        spec = yaml.safe_load((CHECKOUT / "roles" / role / "meta/argument_specs.yml").read_text())
        main = spec["argument_specs"]["main"]
        also = ", ".join(f"`{name}`" for name in main["options"] if name in seen)
        summary = main["short_description"] + (f". It also reads {also}" if also else "")
        sections.append(section(f"Role `{role}`", summary, "Variable", list(rows(main["options"], seen))))
    for path in sorted((CHECKOUT / "plugins/modules").glob("*.py")):
        assignments = (node for node in ast.parse(path.read_text()).body if isinstance(node, ast.Assign))
        about = yaml.safe_load(next(node.value.value for node in assignments if node.targets[0].id == "DOCUMENTATION"))
        lines = list(rows(about.get("options") or {}, set()))
        sections.append(section(f"Module `gpulab.stack.{path.stem}`", about["short_description"], "Option", lines))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page())
