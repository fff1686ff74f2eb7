"""The generated files are current."""

from tests.reference import CHECKOUT, generated_files


def test_the_generated_files_are_current():
    stale = [name for name, text in generated_files().items() if (CHECKOUT / name).read_text() != text]
    assert stale == [], "Run `make reference`."
