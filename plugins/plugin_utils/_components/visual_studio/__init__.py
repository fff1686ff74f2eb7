"""The C++ compiler that nvcc needs on Windows."""

from .plan import plan_visual_studio

__all__ = ["plan_visual_studio"]
