"""Records of the installers for Windows."""

from dataclasses import dataclass
from typing import Literal

from .base import Checksum, Number, Record, Specifier, Url, Words

Product = Literal["desktop", "notebook", "workstation", "datacenter"]


@dataclass(frozen=True, kw_only=True)
class WindowsInstaller(Record):
    """How one vendor's installers are run. {logs} is a folder for logs; exit statuses are unsigned."""

    FILE, TABLE, KEY = "windows", "windows_installers", ("product",)

    product: Literal["driver", "cuda", "visual_studio"]
    signer: str  # must have signed a file that has no checksum in the facts or the inventory
    flags: Words
    extra_flags: Words = ()  # for a clean driver, to uninstall a toolkit, to change a Visual Studio
    success: Words
    reboot: Words  # success, with a reboot due
    failures: tuple[str, ...] = ()  # "STATUS: meaning"
    logs: str


@dataclass(frozen=True, kw_only=True)
class WindowsDriverLine(Record):
    """A line of Windows drivers. A GPU belongs to the first line whose pattern its name matches."""

    FILE, TABLE, KEY = "windows", "windows_driver_lines", ("product",)

    product: Product
    names: str
    url: str  # of a version that is not listed


@dataclass(frozen=True, kw_only=True)
class WindowsDriver(Record):
    FILE, TABLE, KEY = "windows", "windows_drivers", ("version", "product")

    version: Number
    product: Product
    url: Url | None = None  # by default its line's
    checksum: Checksum | None = None


@dataclass(frozen=True, kw_only=True)
class CudaComponents(Record):
    """What to name to the installer, each followed by _X.Y. The driver is never among them."""

    FILE, TABLE, KEY = "windows", "cuda_components", ("cuda",)

    cuda: Specifier
    components: Words = ()
    doubtful: Words = ()  # names that no source confirms; if the installer balks, it is run again without them
    on_path: Words = ()  # the toolkit's folders that belong on PATH


@dataclass(frozen=True, kw_only=True)
class BuildTools(Record):
    """A compiler that one year's Build Tools can install. The first that fits is taken."""

    FILE, TABLE, KEY = "windows", "build_tools", ("year", "msc_ver")

    year: Number
    msc_ver: Number
    url: Url
    checksum: Checksum | None = None
    components: Words


@dataclass(frozen=True, kw_only=True)
class CudnnCompanion(Record):
    """A DLL that some releases of cuDNN load but do not bring."""

    FILE, TABLE, KEY = "windows", "cudnn_companions", ("dll",)

    dll: str
    cudnn: Specifier | None = None  # the releases that may; each archive itself tells whether it does
    url: Url
    checksum: Checksum


@dataclass(frozen=True, kw_only=True)
class WindowsConda(Record):
    FILE, TABLE, KEY = "windows", "windows_condas", ("name",)

    name: Literal["miniconda", "miniforge"]
    url: Url
    checksum: Checksum
