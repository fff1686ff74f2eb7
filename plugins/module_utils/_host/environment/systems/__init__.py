"""What Linux and Windows do differently with an environment. Other code asks `environment_system`."""

from typing import Dict, List, Optional, Sequence

from ...lib.base import WINDOWS
from ...lib.layout import Layout
from ...lib.shapes import Protocol


class EnvironmentSystem(Protocol):
    """Each system is a module with these functions."""

    def installer_home(self, where: Layout) -> str:
        """Return the folder that micromamba, uv and pip get as their home."""

    def installer_variables(self, home: str) -> Dict[str, str]:
        """Return their process environment."""

    def tools_folder(self, where: Layout) -> str:
        """Return the folder that holds micromamba and uv."""

    def own_cache(self, folder: str) -> str:
        """Return the part of a package cache that this user may link files from."""

    def run_conda_installer(self, installer: str, root: str, everyone: bool, variables: Dict[str, str]) -> None:
        """Run Miniconda's or Miniforge's installer, and leave its conda at `root`."""

    def quote_launchers(self, root: str) -> None:
        """Make the programs of conda packages start when `root` has a space in it."""

    def library_folders(self, root: str, site: str) -> List[str]:
        """Return the folders of an environment that may hold CUDA's libraries, in the order of preference."""

    def write_activation(self, where: Layout, name: str, root: str, library_dirs: Optional[Sequence[str]]) -> None:
        """Write the activation files of a new generation. Without `library_dirs`, it is no environment."""

    def update_activation(self, where: Layout, name: str, root: str) -> List[str]:
        """Write them again. Return the files of the generation that hold nothing of anyone else's."""

    def publish(self, where: Layout, name: str) -> None:
        """Offer the environment to `module load`."""

    def kernels_folder(self, everyone: bool) -> str:
        """Return where Jupyter looks for kernels. The folders are those of jupyter_core/paths.py."""

    def scratch_parent(self) -> Optional[str]:
        """Return where a verification gets its home, or None for the usual temporary folder."""

    def job(self, root: str) -> Optional[str]:
        """Return the reason to think that a program is using this generation."""

    def usual_places(self) -> List[str]:
        """Return the patterns of the folders in which people keep environments."""

    def find_sites(self, folder: str) -> List[str]:
        """Return the package folders of anyone's environment, or nothing if the folder is none."""

    def real_root(self, folder: str) -> str:
        """Return the environment that a folder leads to."""

    def site_name(self, folder: str, site: str) -> str:
        """Return a package folder's name as on Linux, which tells the Python's version."""


def _chosen() -> EnvironmentSystem:
    if WINDOWS:
        from . import windows

        return windows
    from . import linux

    return linux


environment_system = _chosen()
