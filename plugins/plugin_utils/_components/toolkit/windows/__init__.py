"""A Windows host's share of a plan: the compiler, the driver, toolkits and cuDNN. The rest is as on Linux."""

from ...environment.wsl import wsl_notes
from ...generations.windows_tools import plan_tools
from .toolkits import plan_toolkits

__all__ = ["plan_toolkits", "plan_tools", "wsl_notes"]
