from types import SimpleNamespace

from ansible_collections.gpulab.stack.plugins.plugin_utils._facts_update.wheel_pythons import spans


def release(version, *pythons, **more):
    return SimpleNamespace(
        **{"os": "linux", "yanked": False, "stable_abi": None, **more}, version=version, pythons=pythons
    )


def test_a_span_is_open_while_the_newest_release_serves_that_python():
    releases = [
        release("4.0", "3.8", yanked=True),
        release("3.0", "3.14t", stable_abi=">=3.10"),
        release("2.0", "3.8", os="windows"),
        release("2.0", "3.9", "3.10"),
        release("1.0", "3.8", "3.9"),
    ]
    assert spans(releases, ["3.8", "3.9", "3.10", "3.11"]) == "3.8:1.0-1.0 3.9:1.0-2.0 3.10:2.0- 3.11:3.0-"
