"""Windows hosts as probe.ps1 describes them."""

from ansible_collections.gpulab.stack.plugins.plugin_utils import _hostinfo

GTX_1050_TI, RTX_4070, RTX_5090 = "1C82", "2786", "2B85"
TOOLKITS = r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA"
PREFIX = r"C:\Users\alice\AppData\Local\gpulab"
PATH = r"%SystemRoot%\system32;%SystemRoot%"
LIBRARIES = ("cudart", "cublas", "cufft", "curand", "cusolver")


def toolkit(version, cudnn=None, **texts):
    release = version.rsplit(".", 1)[0]
    files = [r"bin\nvcc.exe", *(rf"bin\{name}64_{release.replace('.', '')}.dll" for name in LIBRARIES)]
    texts["version.txt"] = f"CUDA Version {version}\r\n"
    if cudnn:
        files.append(rf"bin\cudnn64_{cudnn[0]}.dll")
        names = ("MAJOR", "MINOR", "PATCHLEVEL")
        texts["cudnn.h"] = "\n".join(f"#define CUDNN_{n} {v}\r" for n, v in zip(names, cudnn.split("."), strict=True))
    return {rf"{TOOLKITS}\v{release}": {"files": files, "texts": texts}}


def studio(version, *toolsets, product="Community"):
    product = f"Microsoft.VisualStudio.Product.{product}"
    return {"path": r"C:\VS", "version": version, "product": product, "toolsets": list(toolsets)}


def evidence(*gpus, driver=None, processes="", build="19045", **windows):
    ids = [rf"PCI\VEN_10DE&DEV_{gpu}&SUBSYS_1339196E&REV_A1\4&2F503515&0&001{at}" for at, gpu in enumerate(gpus)]
    service, digits = "nvlddmkm" if driver else "BasicDisplay", (driver or "").replace(".", "")
    version = f"32.0.1{digits[0]}.{digits[1:]}" if driver else "10.0.19041.868"
    table = f"| NVIDIA-SMI {driver}   Driver Version: {driver}   |\r\n"
    table += "|   0  NVIDIA GeForce             WDDM  |   00000000:07:00.0  On |                  N/A |\r\n"
    return {
        "format": 1,
        "system": "windows",
        "identity": {"hostname": "PC", "user": r"PC\alice", "home": r"C:\Users\alice", "arch": "AMD64"},
        "environment": {
            "SystemRoot": r"C:\Windows",
            "ProgramFiles": r"C:\Program Files",
            "ProgramFiles(x86)": r"C:\Program Files (x86)",
        },
        "commands": {"nvidia-smi": {"status": 0, "out": table + processes, "err": ""}} if driver else {},
        "disks": {"C:\\": {"free": 1 << 38, "total": 1 << 39, "device": 67}},
        "windows": {
            "admin": True,
            "release": {"CurrentBuildNumber": build, "InstallationType": "Client"},
            "prefix": PREFIX,
            "variables": {"machine": {"Path": PATH}, "user": {}},
            "devices": [
                {"id": r"PCI\VEN_10DE&DEV_0FB9&SUBSYS_1", "kinds": r"PCI\CC_040300", "service": "HDAudBus"},
                *({"id": each, "kinds": r"PCI\VEN_10DE PCI\CC_030000", "service": service} for each in ids),
            ],
            "adapters": [
                {"id": r"PCI\VEN_8086&DEV_9BC4", "version": "31.0.101.2115"},
                *({"id": each, "version": version} for each in ids),
            ],
            **windows,
        },
    }


def host(*gpus, **options):
    return _hostinfo.read(evidence(*gpus, **options))
