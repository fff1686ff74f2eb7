"""The manual's generated page is current."""

from tests.reference import PAGE, page


def test_the_page_is_current():
    assert PAGE.read_text() == page(), "Run `make reference`."
