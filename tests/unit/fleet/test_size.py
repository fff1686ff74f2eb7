"""The size that a plan gives for its downloads."""

from ansible_collections.gpulab.stack.plugins.plugin_utils._engine import size
from ansible_collections.gpulab.stack.plugins.plugin_utils._engine.plan import Plan
from tests.unit.plan.lab import Controller
from tests.unit.plan.test_proof import after, built


def test_verifying_an_environment_of_the_first_release_has_a_known_size(site, tmp_path):
    (tmp_path / "lab").mkdir()
    controller = Controller(tmp_path / "lab")
    environments = [{"name": "it", "framework": "torch==2.5.1", "packages": ["tqdm"]}]
    machine = after(built(controller, "torch==2.5.1", packages=["tqdm"]), host="earlier")
    plan = controller.plan(machine, lock=True, environments=environments)
    [step] = (each for each in plan.steps if each.title == "verify it")
    assert plan.environments[0].lock.examined is None
    assert size.measure(site.wish(), "kind", Plan(machine, [step])) == (0, [], {})
