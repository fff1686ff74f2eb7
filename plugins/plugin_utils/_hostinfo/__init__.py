"""From the probe's raw evidence to a typed Host, and to findings about its state."""

from .diagnosis import diagnose, gpu_busy
from .host import Host
from .reader import read

__all__ = ["Host", "diagnose", "gpu_busy", "read"]
