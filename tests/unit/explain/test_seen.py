import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts
from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo import explain as _explain
from tests.unit.explain.pasting import PASTINGS

OLD = """\
| NVIDIA-SMI 367.57                 Driver Version: 367.57                    |
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
|   0  GRID K520           Off  | 0000:00:03.0     Off |                  N/A |
|   1  TITAN X (Pascal)    On   | 0000:02:00.0      On |                  N/A |
|    0      1234    C   python                                        3800MiB |
"""
WINDOWS = """\
| NVIDIA-SMI 526.47       Driver Version: 526.47       CUDA Version: 12.0     |
|   0  NVIDIA GeForce ... WDDM  | 00000000:0B:00.0 Off |                  N/A |
|   1  Tesla V100-PCIE...  TCC  | 00000000:0C:00.0 Off |                    0 |
"""
NEW = """\
| NVIDIA-SMI 620.10                 KMD Version: 620.10        CUDA UMD Version: 14.0     |
|   0  NVIDIA RTX PRO 6000 Blac...    On  |   00000000:41:00.0 Off |                  Off |
"""
NEW_SEEN = {"driver": "620.10", "max_cuda": "14.0", "gpus": ["NVIDIA RTX PRO 6000 Blac..."]}
FULL_NAME = "NVIDIA RTX PRO 6000 Blackwell Server Edition"
OUTPUTS = [
    (OLD, {"driver": "367.57", "gpus": ["GRID K520", "TITAN X (Pascal)"]}),
    (WINDOWS, {"driver": "526.47", "max_cuda": "12.0", "gpus": ["NVIDIA GeForce ...", "Tesla V100-PCIE..."]}),
    (NEW, NEW_SEEN),
    (NEW + NEW, NEW_SEEN),
    (NEW.replace("\n", " "), NEW_SEEN),
    (NEW.replace("|", " "), NEW_SEEN),
    (NEW.replace("|", "\\|"), NEW_SEEN),
    (NEW[: NEW.index("KMD")], {"driver": "620.10"}),
    ("CUDA Version: 11.8\n" + NEW, NEW_SEEN),
    (NEW + f"GPU 0: {FULL_NAME} (UUID: GPU-0)\n", NEW_SEEN | {"gpus": [FULL_NAME]}),
    (NEW + "Cuda compilation tools, release 12.8, V12.8.93\n", NEW_SEEN | {"cuda": "12.8"}),
    ("name, driver_version\nTesla T4, 470.82.01\n", {"driver": "470.82.01", "gpus": ["Tesla T4"]}),
    ("0, A100-SXM4-40GB, 450.80.02\n", {"driver": "450.80.02", "gpus": ["A100-SXM4-40GB"]}),
    ("NVIDIA L4, 23034 MiB\nNVIDIA L4, 23034 MiB\n", {"gpus": ["NVIDIA L4"] * 2}),
    ("显卡驱动版本：535.104.05\n", {"driver": "535.104.05"}),
]


@pytest.mark.parametrize(("text", "expected"), OUTPUTS, ids=range(len(OUTPUTS)))
def test_what_is_seen_however_it_was_pasted(text, expected):
    for name, paste in PASTINGS.items():
        answer = _explain.explain(paste(text), _facts.load())
        assert (answer.verdict, answer.seen.as_json()) == ("ok", expected), name
