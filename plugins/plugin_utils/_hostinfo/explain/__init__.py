"""Explain pasted errors and tool output."""

from .explanation import Explanation, explain
from .seen import Seen
from .text import SIZE_LIMIT

__all__ = ["SIZE_LIMIT", "Explanation", "Seen", "explain"]
