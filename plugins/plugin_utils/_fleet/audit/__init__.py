"""The audit: a Record of each host is gathered or loaded, and judged into a Row."""

from .judge import Auditor, Row
from .saved import Record, load, save

__all__ = ["Auditor", "Record", "Row", "load", "save"]
