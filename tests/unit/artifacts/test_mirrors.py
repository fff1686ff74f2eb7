import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._config.mirrors import PRESETS, UPSTREAM, read_mirrors
from ansible_collections.gpulab.stack.plugins.plugin_utils._config.values import Values
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.findings import InputError
from ansible_collections.gpulab.stack.plugins.plugin_utils._core.redact import redact

LAB = "https://lab.invalid"


def read(value):
    return read_mirrors(Values({"gpulab_mirrors": value}))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    names = "XDG_CONFIG_HOME UV_DEFAULT_INDEX UV_INDEX_URL UV_CONFIG_FILE PIP_INDEX_URL PIP_CONFIG_FILE CONDARC"
    for name in (*names.split(), "CONDA_CHANNEL_ALIAS"):
        monkeypatch.delenv(name, raising=False)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


def test_a_mapping_changes_a_preset():
    mirrors = read({"preset": "USTC", "conda_forge": f"{LAB}/cf/", "pytorch": "aliyun", "miniconda": "upstream"})
    assert (mirrors.pypi, mirrors.conda_forge) == (PRESETS["ustc"]["pypi"], f"{LAB}/cf")
    assert mirrors.rewrite(f"{UPSTREAM['pytorch']}/cu118") == "https://mirrors.aliyun.com/pytorch-wheels/cu118"
    assert mirrors.rewrite(f"{UPSTREAM['miniconda']}/a.sh") == f"{UPSTREAM['miniconda']}/a.sh"


def test_only_whole_path_components_are_rewritten():
    mirrors = read({"nvidia": f"{LAB}/nv/"})
    assert mirrors.rewrite(UPSTREAM["nvidia"]) == f"{LAB}/nv"
    assert mirrors.rewrite(f"{UPSTREAM['nvidia']}.invalid/a") == f"{UPSTREAM['nvidia']}.invalid/a"


@pytest.mark.parametrize(
    ("value", "hint"),
    [
        ("tunna", "`tuna`"),
        ({"pipy": LAB}, "not a known key"),
        ({"pypi": "ann:s3cr@lab.invalid"}, "https://"),
        ({"pypi": "https://ann:s3cr/x@lab.invalid"}, "percent-encode"),
        ("https://ann:s3cr@lab.invalid", "pypi: URL"),
    ],
)
def test_bad_settings(value, hint):
    with pytest.raises(InputError, match=hint) as refusal:
        read(value)
    assert "s3cr" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".config/pip/pip.conf", f"[global]\nindex-url = {LAB}/simple/"),
        (".pip/pip.conf", f"[install]\nindex_url = {LAB}/simple"),
        (".config/uv/uv.toml", f'[[index]]\nurl = "{LAB}/extra"\n[[index]]\nurl = "{LAB}/simple"\ndefault = true'),
    ],
)
def test_the_users_index_is_the_default(home, name, text):
    home(name, text)
    assert read(None).pypi == f"{LAB}/simple"
    assert read("tuna").pypi == PRESETS["tuna"]["pypi"]


@pytest.mark.parametrize(
    "text",
    [
        f"custom_channels: {{conda-forge: '{LAB}'}}",
        f"channels: [defaults, '{LAB}/conda-forge/']",
        f"channel_alias: {LAB}/",
        f"mirrored_channels: {{conda-forge: ['{LAB}/conda-forge']}}",
    ],
)
def test_the_users_channel_is_the_default(home, text):
    home(".condarc", text)
    assert read(None).conda_forge == f"{LAB}/conda-forge"


def test_unreadable_settings_are_passed_over(home):
    before = read(None).pypi, read(None).conda_forge
    for name in (".condarc", ".pip/pip.conf", ".config/uv/uv.toml"):
        home(name, "[: nonsense")
    assert (read(None).pypi, read(None).conda_forge) == before


@pytest.mark.parametrize(
    "url",
    [
        "ann:pw@h/a",
        "token@h/a",
        "ann:p/w@h/a",
        "ann:p@w@h/a",
        "h/a?sig=pw",
        "h/t/tk-12345678/a",
        "h/t/pw/a",
        "h/t/ey.J%3D/a",
    ],
)
def test_redact(url):
    assert redact(f"At (https://{url}) and http://h:80/b@1.") == "At (https://h/a) and http://h:80/b@1."
