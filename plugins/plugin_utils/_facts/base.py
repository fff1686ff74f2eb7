"""What every table of facts has in common.

To add a table, write a frozen, keyword-only dataclass on `Record` in this package, name its file and table, import it
in `__init__`, and read it with `facts.rows(YourRecord)`. Its fields are its JSON Schema, and a lab can override it.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

# The second argument is the pattern that the schema holds a value to, the third an example for error messages.
Number = Annotated[str, r"^\d+(\.\d+)*$", "12.4"]
Release = Annotated[str, r"^\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?$", "2.5.1"]
Day = Annotated[str, r"^\d{4}-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?$", "2024-10-29"]
Url = Annotated[str, r"^https?://\S+$", "https://example.org/file"]
Checksum = Annotated[str, r"^(sha256:[0-9a-f]{64}|md5:[0-9a-f]{32})$", "sha256: and 64 hex digits"]
Specifier = Annotated[str, r"^((==|!=|<=|>=|<|>|~=)\d+(\.\d+)*(\.post\d+|\.\*)?(,(?!$)|$))*$", ">=2.1,<2.3"]
Requirement = Annotated[str, "requirement", "numpy<2"]

# A tuple of these is written as one text, with spaces between the words.
Words = Annotated[tuple[str, ...], r"^\S*( \S+)*$", "one two"]
Pythons = Annotated[tuple[str, ...], r"^(\d\.\d+t?( |$))*$", "3.11 3.12"]
Capabilities = Annotated[tuple[str, ...], r"^(\d+\.\d[af]?( |$))*$", "7.5 8.6"]


@dataclass(frozen=True, kw_only=True)
class Record:
    FILE: ClassVar[str]  # data/FILE.yml
    TABLE: ClassVar[str]  # the list in that file, and in a lab's own
    KEY: ClassVar[tuple[str, ...]]  # a lab's entry with the same key changes the built-in one

    source: str  # in a file: ids into its `sources`, or plain text; here: the citations
    checked: Day | None = None  # when the source was read; by default the date of the source
    note: str = ""
