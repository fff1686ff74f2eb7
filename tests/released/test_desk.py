"""The locks, the cache, the prefix and a bundle of one machine, as the release left them."""

import json
import shutil

import pytest
import yaml

from ansible_collections.gpulab.stack.plugins.plugin_utils._artifacts.lock import Lock
from tests.released.sandbox import STORED, Sandbox, narrowed, unpack

pytestmark = pytest.mark.root

LAB = ("-i", "/srv/lab")
RELEASED = json.loads((STORED / "desk.json").read_text())  # what the release said of this machine
WORK = {"tiny": "3.0", "listed": "1.0", "linked": "1.0", "fromsource": "1.0"}


@pytest.fixture
def box(tmp_path):
    unpack("inventories", tmp_path)
    with Sandbox(tmp_path) as box:
        yield box


def files(folder, pattern="**/*"):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


def versions(box, environment, modules=("tiny",)):
    program = f"print(*(__import__(name).__version__ for name in {list(modules)}))"
    return dict(zip(modules, box.run(f"/srv/prefix/envs/{environment}/bin/python", "-c", program).split(), strict=True))


def record(box, environment):
    """The record of the generation that is in use."""
    number = (box.folder / "prefix/envs" / environment).readlink().name
    return json.loads((box.folder / f"prefix/.gpulab/generations/{environment}/{number}.json").read_text())


def read_locks(box, inventory):
    return {path.name: yaml.safe_load(path.read_text()) for path in (box.folder / inventory).glob("*.lock.txt")}


def lock_id(box, framework):
    locks = read_locks(box, "lab").values()
    [found] = (lock["id"] for lock in locks if lock["name"] == "work" and lock["stack"]["framework"] == framework)
    return found


def test_every_field_of_a_lock_is_read(box):
    paths = sorted(box.folder.glob("*/*.lock.txt"))
    assert len(paths) == 11
    for path in paths:
        released = yaml.safe_load(path.read_text())
        assert narrowed(yaml.safe_load(Lock.loads(path.read_text(), path).dumps()), released) == released


def test_locks_of_gpu_frameworks_are_used_again(box):
    before, locks = files(box.folder / "gpu"), read_locks(box, "gpu")
    listed = box.gpulab("lock", "-i", "/srv/gpu")["locks"]
    assert sorted(each["environment"] for each in listed) == ["paper", "train"]
    for each in listed:
        lock = locks[each["file"].removeprefix("/srv/gpu/")]
        assert each["packages"] == {package["name"]: package["version"] for package in lock["conda"] + lock["pip"]}
        assert all(each["stack"][key] == lock["stack"][key] for key in ("framework", "python", "cuda", "cudnn"))
    assert files(box.folder / "gpu") == before


def test_locks_give_the_same_files_from_a_mirror_that_has_newer_ones(box):
    unpack("mirror", box.folder)
    before = files(box.folder / "lab")
    with box.mirror():
        box.gpulab("apply", *LAB)
    assert (versions(box, "work", WORK), record(box, "work")["lock"]) == (WORK, lock_id(box, "tiny==3.0"))
    assert files(box.folder / "lab") == before


def test_the_cache_serves_with_no_network_and_restores_a_damaged_lock(box):
    """The wheel that was built from source is found by its key, as are the one named by URL and the lock's copy."""
    unpack("cache", box.folder)
    cached, wanted = files(box.folder / "cache/v1/files"), lock_id(box, "tiny==3.0")
    shutil.rmtree(box.folder / "cache/v1/pythons")  # without it, no wheel can be built again
    [damaged] = (name for name, lock in read_locks(box, "lab").items() if lock["id"] == wanted)
    text = (box.folder / "lab" / damaged).read_text()
    (box.folder / "lab" / damaged).write_text(text[: text.index("conda:")])
    box.gpulab("apply", *LAB)
    assert (versions(box, "work", WORK), record(box, "work")["lock"]) == (WORK, wanted)
    assert narrowed(read_locks(box, "lab")[damaged], yaml.safe_load(text)) == yaml.safe_load(text)
    assert files(box.folder / "cache/v1/files") == cached


def test_the_cache_gives_a_compiled_framework_by_its_recipe(box):
    """The mirror has no Bazel, so nothing could be compiled again."""
    unpack("compiled", box.folder)
    unpack("mirror", box.folder)
    [wheel] = box.folder.glob("cache/v1/files/*/tensorflow-*.whl")
    with box.mirror():
        box.gpulab("lock", "-i", "/srv/build")
    [lock] = (each for each in read_locks(box, "build").values() if each["name"] == "a")
    assert [(each["file"], each["sha256"]) for each in lock["pip"]] == [(wheel.name, wheel.parent.name)]


def test_a_bundle_applies_with_no_network_no_cache_and_no_locks(box):
    wanted = lock_id(box, "tiny==3.0")
    for lock in (box.folder / "lab").glob("*.lock.txt"):
        lock.unlink()
    shutil.copy(STORED / "desk.bundle", box.folder)
    box.gpulab("apply", *LAB, "--bundle", "/srv/desk.bundle")
    assert (versions(box, "work", WORK), record(box, "work")["lock"]) == (WORK, wanted)
    assert (box.folder / "prefix/.gpulab/generations/work/1/share/labtool").read_text() == "from conda"
    assert versions(box, "held") == {"tiny": "2.0"}


def test_a_converged_prefix_is_not_built_again_and_its_rollback_still_holds(box):
    """The first run may update gpulab's own scripts in a generation, and may verify it again."""
    unpack("prefix", box.folder)
    unpack("cache", box.folder)

    def state():
        records = {name: record(box, name) for name in ("work", "held")}
        kept = {name: [each[key] for key in ("id", "lock", "framework", "packages")] for name, each in records.items()}
        return kept, sorted(box.folder.glob("prefix/.gpulab/generations/*/[0-9]")), files(box.folder / "lab")

    before = state()
    host = box.gpulab("apply", *LAB)["hosts"]["desk"]
    assert (state(), host["download_bytes"], host["unsized"]) == (before, 0, [])
    assert narrowed(host["environments"], RELEASED["environments"]) == RELEASED["environments"]
    assert [each["code"] for each in host["findings"] if "held" in each["message"]] == ["drift"]
    assert box.gpulab("apply", *LAB, "--check")["hosts"]["desk"]["steps"] == []


def test_a_rollback_follows_the_journal(box):
    """The last run changed only `work`. The rollback of `held` came after it, and does not count as a run."""
    unpack("prefix", box.folder)
    journal = (box.folder / "prefix/.gpulab/journal/desk.jsonl").read_text()
    box.gpulab("rollback", *LAB)
    assert (versions(box, "work"), versions(box, "held")) == ({"tiny": "2.0"}, {"tiny": "1.0"})
    assert (box.folder / "prefix/envs/work").readlink().name == "2"
    assert (box.folder / "prefix/.gpulab/journal/desk.jsonl").read_text().startswith(journal)


def test_a_rollback_builds_a_pruned_generation_from_the_lock_that_the_journal_names(box):
    """Only a step's texts name that lock: "build work", and before it "tiny==2.0, lock ID"."""
    unpack("prefix", box.folder)
    unpack("cache", box.folder)
    shutil.rmtree(box.folder / "prefix/.gpulab/generations/work/2")
    (box.folder / "prefix/.gpulab/generations/work/2.json").unlink()
    box.gpulab("rollback", *LAB)
    assert versions(box, "work", WORK) == WORK | {"tiny": "2.0"}
    assert record(box, "work")["lock"] == lock_id(box, "tiny==2.0")
