"""Evidence of a healthy Ubuntu workstation, for tests to plant faults in."""

from ansible_collections.gpulab.stack.plugins.plugin_utils import _facts, _hostinfo

KERNEL = "6.8.0-45-generic"
DRIVER = "550.120"
SYSTEM = "/usr/lib/x86_64-linux-gnu"
CUDA = "/usr/local/cuda-12.4"
CUDA_LIB = f"{CUDA}/targets/x86_64-linux/lib"
NOT_LOADED = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
MISMATCH = "Failed to initialize NVML: Driver/library version mismatch"
GIB = 1 << 30


class Machine:
    def __init__(self):
        settings = {"home": "/home/ada", "files": {}}
        self.identity = {"hostname": "desk", "user": "ada", "uid": 1000, "arch": "x86_64", "kernel": KERNEL}
        self.identity |= {"home": "/home/ada", "libc": "glibc 2.39"}
        self.prefix = {"path": "/opt/gpulab", "free_bytes": GIB, "writable": True, "builds": {}, "settings": settings}
        self.files, self.entries, self.commands, self.environment = {}, {}, {}, {}
        self.pci, self.processes = [], []
        self.disks = {"/": {"free": 80 * GIB, "total": 500 * GIB, "device": 1}}
        self.files["/etc/os-release"] = 'ID=ubuntu\nVERSION_ID="24.04"\nVERSION_CODENAME=noble\n'
        self.files["/proc/sys/kernel/random/boot_id"] = "first-boot\n"
        self.file("/run/systemd/system")
        self.device("0000:01:00.0", "2204", "0x030000", "nvidia")
        self.device("0000:01:00.1", "1aef", "0x040300", "snd_hda_intel")
        self.kernel(KERNEL)
        self.says("dpkg", f"ii  nvidia-driver-550 {DRIVER}-0ubuntu1 amd64\nhi  nvidia-dkms-550 {DRIVER}-0ubuntu1 amd64")
        self.says("dkms", f"nvidia/{DRIVER}, {KERNEL}, x86_64: installed")
        self.load(DRIVER)
        self.library(SYSTEM, "libcuda.so.1", f"libcuda.so.{DRIVER}")
        self.file(CUDA)
        self.file(f"{CUDA}/bin/nvcc")
        self.link("/usr/local/cuda", CUDA)
        self.files[f"{CUDA}/version.json"] = '{"cuda": {"name": "CUDA SDK", "version": "12.4.1"}}'
        self.library(CUDA_LIB, "libcudart.so.12", "libcudart.so.12.4.127")
        self.library(CUDA_LIB, "libcudnn.so.8", "libcudnn.so.8.9.7")

    def says(self, command, out, status=0):
        self.commands[command] = {"status": status, "out": out, "err": ""}

    def adds(self, command, line):
        self.says(command, self.commands.get(command, {"out": ""})["out"] + "\n" + line)

    def file(self, path, mode=0o644):
        self.entries[path] = {"kind": "file", "real": path, "mode": mode, "size": 1000}

    def link(self, path, real):
        kind = "link" if real in self.entries else "dangling"
        self.entries[path] = {"kind": kind, "target": real, "real": real, "mode": 0o644}

    def library(self, folder, soname, full, cached=True):
        self.file(f"{folder}/{full}")
        self.link(f"{folder}/{soname}", f"{folder}/{full}")
        if cached:
            self.adds("ldconfig", f"\t{soname} (libc6,x86-64) => {folder}/{soname}")

    def device(self, address, device, kind, driver=""):
        self.pci.append({"address": address, "device": f"0x{device}", "class": kind, "driver": driver})

    def kernel(self, release, module=DRIVER, signer="", headers=True):
        self.file(f"/boot/vmlinuz-{release}")
        if headers:
            self.file(f"/lib/modules/{release}/build")
        self.entries.pop(f"/lib/modules/{release}/updates/dkms/nvidia.ko.zst", None)
        if module:
            self.file(f"/lib/modules/{release}/updates/dkms/nvidia.ko.zst")
            self.says(
                f"modinfo {release}", f"version:        {module}\nlicense:        NVIDIA\nsigner:         {signer}"
            )

    def load(self, version, smi_error=None):
        self.files["/proc/driver/nvidia/version"] = f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {version}  Fri"
        self.says("nvidia-smi", f"| NVIDIA-SMI {version}   Driver Version: {version}   CUDA Version: 12.4 |")
        header = "name, pci.bus_id, pci.device_id, driver_version, memory.total [MiB], compute_cap"
        row = f"NVIDIA GeForce RTX 3090, 00000000:01:00.0, 0x220410DE, {version}, 24576 MiB, 8.6"
        self.says("nvidia-smi query", f"{header}\n{row}\n")
        if smi_error:
            self.says("nvidia-smi", smi_error, 9)
            self.says("nvidia-smi query", smi_error, 9)

    def unload(self):
        self.load(DRIVER, NOT_LOADED)
        del self.files["/proc/driver/nvidia/version"]
        self.pci[0]["driver"] = ""

    def evidence(self):
        return {"format": 1, "system": "linux", **vars(self)}

    def host(self):
        return _hostinfo.read(self.evidence())

    def findings(self):
        return _hostinfo.diagnose(self.host(), _facts.load())
