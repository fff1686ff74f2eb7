import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ansible_collections.gpulab.stack.plugins.plugin_utils._hostinfo.search import search

ATOMS = ["a", "b", " ", ".", r"\.", r"\(", r"\|", r"\d", "[a(|]", r"[^\]b]", "(a|b)", "(?:a(b)|1)"]
PIECES = st.builds(str.__add__, st.sampled_from(ATOMS), st.sampled_from(["", "", "?", "*", "{0,2}", "{1,2}?"]))


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(PIECES | st.sampled_from(["|", "^", "$", r"\b", "(?!a)"]), max_size=4), st.text("ab .(|1", max_size=6))
def test_it_finds_what_re_finds(pieces, text):
    assume(pieces)
    pattern = "".join(pieces)
    ours, theirs = search(pattern, text), re.search(pattern, text, re.MULTILINE)
    assert (ours and ours.span()) == (theirs and theirs.span())
