"""What each kind of dependency file is read as."""

import os

import pytest

PLAIN = "torch==2.5.1\nnumpy<2  # café\n"


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "\r\n").encode(),
        b"Torch\xc2\xa0== 2.5.1 \\\n  --hash=sha256:00\n\n\tNumPy <2",
    ],
)
def test_a_file_as_people_save_it(project, data):
    assert project.write("requirements.txt", data).read()["packages"] == ["torch==2.5.1", "numpy<2"]


def test_toml_that_was_copied_from_a_web_page(project):
    assert project.write("pyproject.toml", '[project]\rdependencies\xa0= ["torch"]').read()["packages"] == ["torch"]


def test_includes_constraints_and_addresses(project):
    project.write("requirements/base.txt", "-r more.txt\n-c limits.txt\ntorch==2.5.1").write("libs/mine/setup.py", "")
    project.write("requirements/limits.txt", "numpy<2").write(
        "requirements/more.txt",
        """
        numpy
        -e git+https://example.org/a/b.git@main#egg=B_c
        d[e]@git+https://example.org/d.git ; sys_platform == "linux"
        https://example.org/f-1.0%2Bcu12-cp311-cp311-linux_x86_64.whl
        -e libs/mine
        """,
    )
    read = project.write("requirements.txt", "-r requirements/base.txt").read()
    assert read["packages"] == [
        "torch==2.5.1",
        "numpy",
        "b-c @ git+https://example.org/a/b.git@main#egg=B_c",
        'd[e] @ git+https://example.org/d.git ; sys_platform == "linux"',
        "f @ https://example.org/f-1.0%2Bcu12-cp311-cp311-linux_x86_64.whl",
        f"{project.path}/libs/mine",
    ]
    assert (read["constraints"], len(read["files"])) == (["numpy<2"], 4)


def test_a_freeze_loses_what_belongs_to_its_machine(project):
    lines = ["six @ file:///tmp/build/80754af9/six_1/work", "pkg-resources==0.0.0", "nvidia-cublas-cu12==12.4.5.8"]
    read = project.write("requirements.txt", "\n".join([*lines, "pywin32==305", "torch==2.5.1"])).read()
    assert read["packages"] == ["torch==2.5.1", "six", 'pywin32==305 ; sys_platform == "win32"']
    assert all(name in " ".join(read["notes"]) for name in ("six", "pkg-resources", "nvidia-cublas-cu12"))


@pytest.mark.parametrize(
    "text",
    [
        "python==3.9.7\npytorch==1.12.1\ncudatoolkit==11.6",
        "# platform: linux-64\npython=3.9.7=h1_0\npytorch=1.12.1=py3.9_cuda11.6_cudnn8.3.2_0",
    ],
)
def test_condas_names_in_a_requirements_file(project, text):
    stack = project.write("requirements.txt", text).solve()["stack"]
    assert (stack["framework"], stack["python"]) == ("torch==1.12.1+cu116", "3.9.7")


def test_a_conda_file(project):
    text = """
        channels: [pytorch, nvidia, defaults]
        dependencies:
          - python = 3.10
          - pytorch::pytorch=1.12
          - cudatoolkit=11.3.*
          - py-opencv>=4
          - pip
          - pip:
            - -r more.txt
          - pip: [einops]
        """
    report = project.write("env/train.yml", text).write("env/more.txt", "tqdm").solve()
    assert (report["stack"]["framework"], report["stack"]["python"]) == ("torch==1.12.1+cu113", "3.10")
    assert report["project"]["packages"] == ["torch==1.12.*", "tqdm", "einops"]
    assert report["project"]["conda_packages"] == ["py-opencv>=4"]
    assert "channels" not in str(report["findings"])


def test_another_channel_is_named_and_not_used(project):
    report = project.write("environment.yml", "dependencies: [pytorch=2.5.1, bioconda::hmmer]").solve()
    assert report["verdict"] == "unknown"
    assert "not the channels bioconda" in str(report["findings"])


def test_an_export_from_windows(project):
    text = r"""
        dependencies:
          - click=8.1.7=win_pyh7428d3b_0
          - cuda-cudart=11.8.89=0
          - jpeg=9e=hcfcfb64_3
          - numpy=1.26.0=py39hddb5d58_0
          - python=3.9.18=h4de0772_0_cpython
          - pytorch=2.0.1=py3.9_cuda11.8_cudnn8_0
          - vc=14.3=h64f974e_17
        prefix: C:\envs\work
        """
    report = project.write("environment.yaml", text).solve("--os", "ubuntu-22.04")
    assert report["stack"]["framework"] == "torch==2.0.1+cu118"
    assert report["project"]["conda_packages"] == ["click==8.1.7", "numpy==1.26.0"]


def test_uvs_sources(project):
    text = """
        [project]
        name = "work"
        dependencies = ["robot", "client", "gone", "ml-dtypes"]
        [project.optional-dependencies]
        cpu = ["torch==2.5.1"]
        gpu = ["torch==2.5.1"]
        all = ["work[plots]"]
        plots = ["seaborn"]
        [tool.uv]
        override-dependencies = ["ml-dtypes==0.4.1"]
        workspace.members = ["packages/*"]
        [tool.uv.sources]
        torch = [{index = "c", extra = "cpu"}, {index = "g", extra = "gpu"}]
        robot = {git = "https://example.org/robot", rev = "v1", subdirectory = "py"}
        client = {workspace = true}
        gone = {workspace = true}
        [[tool.uv.index]]
        name = "c"
        url = "https://download.pytorch.org/whl/cpu"
        explicit = true
        [[tool.uv.index]]
        name = "g"
        url = "https://download.pytorch.org/whl/cu118"
        explicit = true
        """
    project.write("pyproject.toml", text).write("packages/c/pyproject.toml", 'project.name = "Client"')
    report = project.solve(name="[all]")
    assert report["stack"]["framework"] == "torch==2.5.1+cu118"
    assert report["project"]["packages"][1:] == [
        "robot @ git+https://example.org/robot@v1#subdirectory=py",
        f"client @ {project.path}/packages/c",
        "ml-dtypes==0.4.1",
        "seaborn",
    ]
    assert "packages/gone is missing" in str(report["findings"])
    assert "no extra `train`" in project.refusal("[train]")


def test_poetry(project):
    text = """
        [tool.poetry.dependencies]
        python = "~3.11"
        numpy = "^1.24"
        jax = {version = "0.4.38", optional = true}
        tool = {git = "https://example.org/tool.git", tag = "v2"}
        six = "<1.10 || >1.12"
        [tool.poetry.extras]
        fold = ["jax"]
        """
    report = project.write("pyproject.toml", text).solve()
    assert (report["stack"]["framework"], report["stack"]["python"]) == ("jax[cuda12]==0.4.38", "3.11")
    assert report["project"]["packages"][1:] == [
        "numpy<2.0,>=1.24",
        "tool @ git+https://example.org/tool.git@v2",
        "six",
    ]


@pytest.mark.parametrize(
    "script",
    [
        "setup(install_requires=['torch==2.5.1', 'tqdm'])",
        "A = ['torch==2.5.1']\nA += ['tqdm']\nif __name__ == '__main__':\n    setuptools.setup(install_requires=A)",
        "A = ['torch==2.5.1']\nA = A + ['tqdm']\nK = dict(install_requires=A)\nsetup(**K)",
        "with open('deps/run.txt') as f:\n    A = f.read().splitlines()\nsetup(install_requires=A)",
        "def read():\n    return open(join('deps', 'run.txt')).readlines()\nsetup(install_requires=read())",
        "ALL = ['torch==2.5.1', 'tqdm', 'black']\nD = {cut(x): x for x in ALL}\n"
        "def pick(*n):\n    return [D[x] for x in n]\nsetup(install_requires=[D['torch']] + pick('tqdm'))",
    ],
)
def test_a_setup_script(project, script):
    project.write("setup.py", script).write("deps/run.txt", "torch==2.5.1\ntqdm")
    assert project.read()["packages"] == ["torch==2.5.1", "tqdm"]


def test_a_setup_script_is_not_run_and_what_it_computes_is_unknown(project):
    script = (
        f"open({str(project.path / 'ran')!r}, 'w')\nA = ['torch==2.5.1', *ask()]\nif on_mac():\n    A.append('six')\n"
    )
    report = project.write("setup.py", script + "setup(install_requires=A)").solve()
    assert (report["verdict"], report["project"]["packages"]) == ("unknown", ["torch==2.5.1"])
    assert [each["message"][:16] for each in report["findings"]] == ["setup.py, line 2", "setup.py, line 4"]
    assert not (project.path / "ran").exists()


def test_setup_cfg(project):
    project.write("setup.py", "setup()")
    project.write("setup.cfg", "[options]\npython_requires = <3.11\ninstall_requires =\n  torch==2.5.1\n  tqdm")
    report = project.solve()
    assert (report["project"]["packages"], report["stack"]["python"]) == (["torch==2.5.1", "tqdm"], "3.10")


@pytest.mark.parametrize(
    ("name", "text", "where"),
    [
        ("requirements.txt", "torch\n\nnumpy=>1", "requirements.txt, line 3"),
        ("requirements.txt", "torch\npip install numpy", "line 2"),
        ("requirements.txt", "torch\n--bogus", "line 2"),
        ("requirements.txt", "torch\n-r absent.txt", "line 2: 'absent.txt' is missing"),
        ("requirements.txt", "-r requirements.txt", "includes itself"),
        ("requirements.txt", "torch\nx @ http://[", "line 2"),
        ("requirements.txt", "six\n" * 2001, "more than 2000"),
        ("requirements.txt", "#" * (2 << 20), "larger than 1 MiB"),
        ("environment.yml", "dependencies:\n  - a\n - b", "environment.yml, line 3"),
        ("environment.yml", "dependencies:\n  - a\n  - b=>1", "line 3"),
        ("environment.yml", "dependencies:\n  - pip:\n    - a\n    - b c", "line 4"),
        ("environment.yml", "dependencies: torch", "line 1"),
        ("environment.yml", "dependencies: " + "[" * 5000, "not valid YAML"),
        ("pyproject.toml", "[project]\ndependencies = [", "not valid TOML"),
        ("pyproject.toml", '[project]\ndependencies = [\n"a b"]', "line 3"),
        ("pyproject.toml", '[project]\ndependencies = "a"', "line 2"),
        ("pyproject.toml", '[tool.poetry.dependencies]\na = "^^"', "line 2"),
        ("setup.py", "\nprint 'old'", "setup.py, line 2"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_cannot_be_read_is_refused_by_its_line(project, name, text, where):
    assert where in project.write(name, text.encode()).refusal()


def test_a_pipe_is_not_waited_for(project):
    os.mkfifo(project.path / "requirements.txt")
    assert "requirements.txt" in project.refusal()


def test_credentials_are_not_shown(project):
    text = "--extra-index-url https://me:secret@example.org/simple\ngit+https://secret@example.org/a.git\ntorch"
    report = project.write("requirements.txt", text).solve()
    assert report["project"]["indexes"] == ["https://example.org/simple"]
    assert "secret" not in str(report)
