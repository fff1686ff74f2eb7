"""The NVIDIA driver. plan.py decides for every system, and each system's folder holds what differs."""

from .plan import plan_driver
from .system import DriverPlan

__all__ = ["DriverPlan", "plan_driver"]
