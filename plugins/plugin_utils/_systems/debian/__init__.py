"""apt on a host, driven from the controller: the one way in which drivers, toolkits and other packages get there.

    apt = Apt(remote)
    apt.add(repository)
    apt.install(Change("CUDA 12.4", install=("cuda-toolkit-12-4",), forbid=("nvidia-dkms-*",)))

Nothing is installed or removed before apt's own plan has been checked and every file is on the host. A host that
cannot reach a source gets its files through the controller's cache.
"""

from .model import Action, Change, Offer, Pin, Repository, Surprise, Transaction, Unworkable
from .session import Apt

__all__ = ["Action", "Apt", "Change", "Offer", "Pin", "Repository", "Surprise", "Transaction", "Unworkable"]
