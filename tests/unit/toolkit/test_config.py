import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._config.toolkit import read_toolkits
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.values import Values
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError


def read(cuda, *base_dir):
    return read_toolkits(Values({"gpulab_cuda": cuda}), *base_dir)


def test_versions_come_as_yaml_gives_them():
    config = read([12, 8.0, "11.8.0", {"version": "9.0.176", "state": "absent"}])
    assert (config.versions, config.absent) == (("12", "8.0", "11.8.0"), ("9.0",))
    assert read("12.8").versions == ("12.8",)


@pytest.mark.parametrize(("name", "source"), [("a_amd64-deb", "deb"), ("a.deb", "deb"), ("cuda_linux-run", "runfile")])
def test_an_installer_tells_its_kind_and_starts_at_the_inventory(tmp_path, name, source):
    (entry,) = read([{"version": "8.0", "installer": name}], tmp_path).present
    assert (entry.source, entry.installer.location) == (source, str(tmp_path / name))


@pytest.mark.parametrize(
    ("cuda", "complaint"),
    [
        (["cuda-12"], "not a version"),
        (["12.8; reboot"], "not a version"),
        ([None], "version is missing"),
        ([["12.8"]], "where text is expected"),
        (["12.8", "12.8.1"], "twice"),
        (["12", "12.8"], "twice"),
        (["12.8", {"version": "12.8", "state": "absent"}], "both present and absent"),
        ([{"version": "12", "state": "absent"}], "too vague"),
        ([{"version": "12.8", "cudn": "9"}], "Did you mean `cudnn`"),
        ([{"version": "12.8", "source": "runfil"}], "Did you mean `runfile`"),
        ([{"version": "12.8", "cudnn": 9.10}], "in quotes"),
        ([{"version": "12.8", "cudnn": True}], "where text is expected"),
        ([{"version": "12.8", "source": "apt", "installer": "a.run"}], "cannot be used with"),
        ([{"version": "8.0", "installer": "a.run", "sha256": "abc"}], "must be the checksum"),
    ],
)
def test_mistakes_are_named(cuda, complaint):
    with pytest.raises(InputError) as error:
        read(cuda)
    assert complaint in str(error.value)
