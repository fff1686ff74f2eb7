"""What Python 3.5 lacks of `typing`, to describe the JSON values that calls take and return.

mypy sees the real types. When the code runs, a TypedDict is `dict`, and nothing is checked.
"""

__all__ = ["Literal", "NotRequired", "Protocol", "TypedDict"]

MYPY = False
if MYPY:
    from typing import Literal, NotRequired, Protocol, TypedDict
else:

    class _AnyType:
        def __getitem__(self, _):
            return object

    def TypedDict(name, fields, total=True):
        return dict

    Literal = NotRequired = _AnyType()
    Protocol = object
