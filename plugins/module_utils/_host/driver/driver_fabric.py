"""The kernel modules through which Fabric Manager reaches NVSwitches that are not on the PCI bus."""

from ..lib.base import must, run, write_text
from ..packages.apt_undo import ENVIRONMENT

AT_BOOT = "/etc/modules-load.d/gpulab-fabric.conf"


def load_modules() -> None:
    """Load the modules now and at each boot. Nothing loads ib_umad on demand."""
    run(["modprobe", "mlx5_ib"], timeout=300, env=ENVIRONMENT)  # udev does this, if the module was there at boot
    fix = "Install the package that has this kernel's InfiniBand modules, and run again."
    must(["modprobe", "ib_umad"], "load ib_umad, which Fabric Manager needs", fix, env=ENVIRONMENT)
    write_text(AT_BOOT, "# Written by gpulab. Fabric Manager needs it to reach the NVSwitches.\nib_umad\n")
