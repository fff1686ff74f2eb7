import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import import_name


@pytest.mark.parametrize(
    ("family", "distribution", "files", "module"),
    [
        ("paddlepaddle", "paddlepaddle_gpu", ["paddle/__init__.py", "../../../bin/fleetrun"], "paddle"),
        (
            "cupy_cuda12x",
            "cupy_cuda12x",
            ["cupy/__init__.py", "cupyx/__init__.py", "cupyx/b.py", "cupy_backends/a.py"],
            "cupy",
        ),
        ("lab_net", "Lab.Net", ["tests/a.py", "net/__init__.py", "net/layers.py"], "net"),
        ("fast_ops", "fast_ops", ["ops.cpython-311-x86_64-linux-gnu.so"], "ops"),
        ("torch", "torch", ["torch/__init__.py", "torchgen/a.py", "torchgen/b.py"], "torch"),
        ("jax", "other", ["other/__init__.py"], None),
        ("google-cloud-storage", "google_cloud_storage", ["google/cloud/storage/__init__.py"], "google.cloud.storage"),
        ("acme-tools", "acme_tools", ["acme/cli.py", "acme/tools.py"], "acme.tools"),
        ("fastops", "fastops", ["lab/ops.cpython-311-x86_64-linux-gnu.so", "lab/lib/libops.so"], "lab.ops"),
        ("nvidia-nccl", "nvidia_nccl", ["nvidia/nccl/lib/libnccl.so"], None),
        ("headers", "headers", ["headers/include/generate.py"], None),
        ("back.tar", "back.tar", ["back/__init__.py", "back/tar/__init__.py"], "back.tar"),
        ("g-store", "g_store", ["g/_store/__init__.py", "g/_store/a.py", "g/store/__init__.py"], "g.store"),
        ("gstorage", "gstorage", ["g/_v2/__init__.py", "g/_v2/a.py", "g/store/__init__.py"], "g.store"),
        ("pyyaml", "PyYAML", ["_yaml/__init__.py", "yaml/__init__.py"], "yaml"),
    ],
)
def test_the_record_tells_what_to_import(tmp_path, family, distribution, files, module):
    site = tmp_path / "lib/python3.11/site-packages"
    record = site / f"{distribution}-1.0.dist-info/RECORD"
    for path in (record, *(site / file for file in files)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    record.write_text("".join(f"{file},sha256=x,0\n" for file in files))
    assert import_name.of([str(site)], family) == module
