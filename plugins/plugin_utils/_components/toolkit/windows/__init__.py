"""A Windows host's share of a plan: the compiler, the driver, toolkits and cuDNN. The rest is as on Linux."""

from .toolkits import plan_toolkits

__all__ = ["plan_toolkits"]
