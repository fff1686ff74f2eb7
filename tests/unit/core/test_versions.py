import pytest

from ansible_collections.gpulab.stack.plugins.plugin_utils._core import versions


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("12.4.1", (12, 4, 1)),
        ("535.54.03", (535, 54, 3)),
        ("9.0a", (9, 0)),
        ("3.13t", (3, 13)),
        ("6.8.0-50-generic", (6, 8, 0, 50)),
        ("", ()),
    ],
)
def test_numbers(text, numbers):
    assert versions.numbers(text) == numbers


def test_a_release_is_matched_by_whole_numbers():
    assert [
        prefix for prefix in ("11", "11.8", "11.8.0", "1", "11.80", "", "auto") if versions.within("11.8.0", prefix)
    ] == [
        "11",
        "11.8",
        "11.8.0",
    ]


def test_a_short_version_is_not_older_than_one_that_it_may_be():
    assert not versions.older("8", "8.1")
    assert versions.older("8.9", "8.10")


def test_parts_stay_as_they_are_written():
    assert (versions.minor("22.04.3"), versions.leading("535.54.03.1", 3)) == ("22.04", "535.54.03")
    assert versions.without_zeros("11.08") == "11.8"


@pytest.mark.parametrize("text", [None, "", "latest", "2.5.*", "9" * 5000])
def test_what_is_no_version(text):
    assert versions.version_or_none(text) is None


def test_versions_of_packages_follow_pep_440():
    assert (
        versions.version_or_none("2.5.0rc1") < versions.version_or_none("2.5") < versions.version_or_none("2.5+cu124")
    )
